"""The table of stages. The workflow walks it through files, and a loaded model walks it in memory.

A stage is the function `run` of the module of its name. It takes the results of the stages that it reads,
and its settings, and returns a table with a row per prepared point.
"""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from midrib.cloud import Table
from midrib.features.points import FEATURES

if TYPE_CHECKING:
    from midrib.pipeline.recipe import ResolvedRecipe


class Stage(NamedTuple):
    reads: tuple[str, ...]
    settings: Callable[["ResolvedRecipe"], dict[str, Any]]
    reach: Callable[["ResolvedRecipe"], float] = lambda recipe: 0  # metres around a point that bear on it


# Each comes after those that it reads. `ingest` is the cloud itself.
STAGES = {
    "prepare": Stage(("ingest",), lambda recipe: recipe.prepare.model_dump(mode="json")),
    "ground": Stage(
        ("prepare",),
        lambda recipe: {"scene": recipe.scene, "spacing": recipe.spacing},
        lambda recipe: 32 if recipe.scene == "outdoor" else 4,
    ),
    "normals": Stage(
        ("prepare",),
        lambda recipe: {"scene": recipe.scene, **recipe.normals.model_dump()},
        lambda recipe: 56 * recipe.spacing,
    ),
    "medial": Stage(
        ("prepare", "normals"),
        lambda recipe: recipe.medial.model_dump(),
        lambda recipe: 2 * float(recipe.medial.radius),
    ),
}


def stages_for(recipe: "ResolvedRecipe") -> list[str]:
    """Return the stages that the recipe's features need, in order."""
    needed = {"prepare", *(FEATURES[name].stage for name in recipe.model.features)}
    for name in reversed(STAGES):
        if name in needed:
            needed.update(STAGES[name].reads)
    return [name for name in STAGES if name in needed]


def channels_for(recipe: "ResolvedRecipe") -> list[str]:
    """Return the channels that a cloud must carry."""
    channels = [channel for name in recipe.model.features for channel in FEATURES[name].channels]
    from_file = recipe.normals.orientation == "file" and "normals" in stages_for(recipe)
    return [*channels, "normal"] if from_file else channels


def reach_of(recipe: "ResolvedRecipe") -> float:
    return max(STAGES[stage].reach(recipe) for stage in stages_for(recipe))


def module_of(stage: str) -> str:
    return f"{__name__}.{stage}"


def run_stage(stage: str, tables: dict[str, Table], settings: dict[str, Any]) -> Table:
    return import_module(module_of(stage)).run(*(tables[name] for name in STAGES[stage].reads), **settings)


def walk(recipe: "ResolvedRecipe", ingested: Table) -> dict[str, Table]:
    """Run a recipe's stages in memory, and return each one's result."""
    tables = {"ingest": ingested}
    for stage in stages_for(recipe):
        tables[stage] = run_stage(stage, tables, STAGES[stage].settings(recipe))
    return tables
