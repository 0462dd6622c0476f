"""The table of stages. The workflow walks it through files, and a loaded model walks it in memory.

A stage is the function `run` of the module of its name. It takes the results of the stages that it reads,
and its settings, and returns a table: for a graph with a row per edge, otherwise with one per point.
"""

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import Any, NamedTuple

from midrib.cloud import Table
from midrib.features.edges import EDGE_FEATURES
from midrib.features.points import COLOURS, FEATURES
from midrib.features.tables import Tables
from midrib.pipeline.recipe import ResolvedRecipe


class Stage(NamedTuple):
    reads: Callable[[ResolvedRecipe], list[str]]
    settings: Callable[[ResolvedRecipe], dict[str, Any]]
    reach: Callable[[ResolvedRecipe], float] = lambda recipe: 0  # metres around a point that bear on it


SQUARE_IN_SPACINGS = 128  # the side of the squares that are partitioned each by itself
_ATOMS = ["prepare", "normals", "medial"]


def _reads_for(recipe: ResolvedRecipe, features: Iterable[str], *others: str) -> list[str]:
    """Return the stages that give the recipe's sites these features."""
    stages = {"prepare", *(FEATURES[name].stage for name in features), *others}
    if recipe.learn_on == "atoms" or "medial" in stages:
        stages.update(_ATOMS)
    return [name for name in STAGES if name in stages]


def _signal_features(recipe: ResolvedRecipe) -> list[str]:
    features, method = recipe.partition.features, recipe.partition.method if recipe.has_partition else None
    if method == "segments":
        return [name for name in features if name in COLOURS]
    return features if method == "cut_pursuit" else []


def _prepare_settings(recipe: ResolvedRecipe) -> dict[str, Any]:
    return recipe.prepare.model_dump(mode="json") | {"level": recipe.scene if recipe.prepare.level else None}


def _partition_reads(recipe: ResolvedRecipe) -> list[str]:
    uses_sheets = recipe.partition.method == "sheets" or recipe.partition.sheet_weight
    return _reads_for(recipe, _signal_features(recipe), *["sheets"] * bool(uses_sheets))


def _graph_reads(recipe: ResolvedRecipe) -> list[str]:
    features = [name for edge in recipe.graph.features for name in EDGE_FEATURES[edge].point_features]
    by_sheets = ["medial", "sheets", "sheet_graph"] * (recipe.graph.adjacency == "sheets")
    return _reads_for(recipe, features, "partition", *by_sheets)


def _on_sites(recipe: ResolvedRecipe) -> dict[str, Any]:
    return {"learn_on": recipe.learn_on, "spacing": recipe.spacing}


# Each comes after those that it reads. `ingest` is the cloud itself.
STAGES: dict[str, Stage] = {
    "prepare": Stage(lambda recipe: ["ingest"], _prepare_settings),
    "ground": Stage(
        lambda recipe: ["prepare"],
        lambda recipe: {"scene": recipe.scene, "spacing": recipe.spacing, **recipe.ground.model_dump()},
        lambda recipe: 32 if recipe.scene == "outdoor" else 4,
    ),
    "shape": Stage(lambda recipe: ["prepare"], lambda recipe: recipe.shape.model_dump()),
    "boxes": Stage(lambda recipe: ["prepare", "ground"], lambda recipe: {}),
    "shells": Stage(lambda recipe: ["prepare"], lambda recipe: {}),
    "normals": Stage(
        lambda recipe: ["prepare"],
        lambda recipe: {"scene": recipe.scene, **recipe.normals.model_dump()},
        lambda recipe: 56 * recipe.spacing,
    ),
    "medial": Stage(
        lambda recipe: ["prepare", "normals"],
        lambda recipe: recipe.medial.model_dump(),
        lambda recipe: 2 * float(recipe.medial.radius),
    ),
    "sheets": Stage(lambda recipe: _ATOMS, lambda recipe: recipe.sheets.model_dump()),
    "sheet_graph": Stage(lambda recipe: [*_ATOMS, "sheets"], lambda recipe: {}),
    "partition": Stage(_partition_reads, lambda recipe: _on_sites(recipe) | recipe.partition.model_dump()),
    "graph": Stage(_graph_reads, lambda recipe: _on_sites(recipe) | recipe.graph.model_dump()),
    "pairs": Stage(
        lambda recipe: ["prepare", "normals", "partition"], lambda recipe: {"spacing": recipe.spacing}
    ),
}


def model_reads(recipe: ResolvedRecipe) -> list[str]:
    features, others = recipe.model.features, ["partition", "graph"] * recipe.has_partition
    if forest := recipe.forest:
        features = [*features, *forest.features]
        others = ["partition", *["pairs"] * bool(forest.tests), *["ground", "normals"] * bool(forest.regions)]
    return _reads_for(recipe, features, *others)


def stages_for(recipe: ResolvedRecipe, wanted: Iterable[str] | None = None) -> list[str]:
    """Return, in order, the wanted stages and those that they need. By default the model's are wanted."""
    needed = set(wanted or model_reads(recipe))
    for name in reversed(STAGES):
        if name in needed:
            needed.update(STAGES[name].reads(recipe))
    return [name for name in STAGES if name in needed]


def channels_for(recipe: ResolvedRecipe) -> list[str]:
    """Return the channels that a cloud must carry."""
    features = *recipe.model.features, *_signal_features(recipe)
    channels = [channel for name in features for channel in FEATURES[name].channels]
    from_file = recipe.normals.orientation == "file" and "normals" in stages_for(recipe)
    return list(dict.fromkeys(channels + ["normal"] * from_file))


def check_resolved(recipe: ResolvedRecipe) -> None:
    """Raise a ValueError or a KeyError if the model's stages would meet an `auto` or a group of features."""
    used = {stage: STAGES[stage].settings(recipe) for stage in stages_for(recipe)}
    if recipe.partition.method != "cut_pursuit":
        used.pop("partition", None)  # which then has no use for a strength
    if any("auto" in settings.values() for settings in used.values()):
        raise ValueError("a setting is not resolved")


def reach_of(recipe: ResolvedRecipe) -> float:
    return max(STAGES[stage].reach(recipe) for stage in stages_for(recipe))


def module_of(stage: str) -> str:
    return f"{__name__}.{stage}"


def run_stage(stage: str, tables: Tables, settings: dict[str, Any]) -> Table:
    return import_module(module_of(stage)).run(tables, **settings)


def walk(recipe: ResolvedRecipe, tables: Tables, wanted: Iterable[str] | None = None) -> Tables:
    """Run a recipe's stages in memory, from the table `ingest`, and return each one's result."""
    tables = dict(tables)
    for stage in stages_for(recipe, wanted):
        tables[stage] = run_stage(stage, tables, STAGES[stage].settings(recipe))
    return tables
