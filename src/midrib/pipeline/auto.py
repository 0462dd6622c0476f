"""How a recipe's `auto` values follow from its budget and the training clouds."""

from collections.abc import Collection
from typing import Any, NamedTuple

from midrib.cloud import Scene
from midrib.errors import MidribError
from midrib.features.points import FEATURES, SHAPE
from midrib.medial.atoms import RADIUS_IN_SPACINGS
from midrib.pipeline.recipe import Budget, Recipe, ResolvedRecipe


class Survey(NamedTuple):
    """What is known about the training clouds."""

    scene: Scene
    spacing: float
    channels: Collection[str] = ()  # those that all of them carry
    points: int = 0


class _Budget(NamedTuple):
    model: dict[str, Any]
    learning_rate: float
    steps: tuple[int, int]  # for the smallest and the largest training sets


_BUDGETS: dict[tuple[str, Budget], _Budget] = {
    ("pointnet2", "quick"): _Budget(
        {"width": 0.5, "neighbours": 16, "block_points": 2048}, 0.005, (800, 2400)
    ),
    ("pointnet2", "paper"): _Budget(
        {"width": 1.0, "neighbours": 32, "block_points": 24_000}, 0.01, (20_000, 20_000)
    ),
    ("spg", "quick"): _Budget(
        {
            "width": 0.25,
            "views": 3,
            "part_points": 12,
            "block_parts": 128,
            "iterations": 4,
            "transformer": False,
        },
        0.01,
        (800, 1600),
    ),
    ("spg", "paper"): _Budget(
        {
            "width": 1.0,
            "views": 10,
            "part_points": 128,
            "block_parts": 512,
            "iterations": 10,
            "transformer": True,
        },
        0.005,
        (20_000, 20_000),
    ),
}
_NO_NETWORK = _Budget({}, 1, (1, 1))
# Metres. On denser points, a block would see too little of the scene.
_FINEST_VOXELS = {"quick": {"outdoor": 0.16, "indoor": 0.05}, "paper": {"outdoor": 0.08, "indoor": 0.04}}
_POINTS_PER_STEP = 300
_BALL_IN_SPACINGS = 4
_COARSEST_VOXEL_IN_SPACINGS = 8


def resolve(recipe: Recipe, survey: Survey) -> ResolvedRecipe:
    """Fill in all but the partition's strength, which takes a job of its own."""
    budget, voxel = _BUDGETS.get((recipe.model.name, recipe.budget), _NO_NETWORK), recipe.prepare.voxel
    if voxel == "auto":
        finest = _FINEST_VOXELS[recipe.budget][survey.scene]
        voxel = _clip(finest, survey.spacing, _COARSEST_VOXEL_IN_SPACINGS * survey.spacing)
    spacing = max(survey.spacing, voxel, recipe.prepare.min_distance)
    automatic: dict[str, dict[str, Any]] = {
        "prepare": {"voxel": voxel},
        "medial": {"radius": RADIUS_IN_SPACINGS * spacing},
        "model": {"radius": _BALL_IN_SPACINGS * spacing, **budget.model},
        "training": {
            "steps": _clip(round(survey.points // _POINTS_PER_STEP, -2), *budget.steps),
            "learning_rate": budget.learning_rate,
        },
    }
    values: dict[str, Any] = recipe.model_dump()
    for group, settings in automatic.items():
        values[group] |= {key: value for key, value in settings.items() if values[group].get(key) == "auto"}

    groups = _groups({*survey.channels}, recipe.colour_space)
    for group in ("model", "partition") if recipe.has_partition else ("model",):
        names = [name for each in values[group]["features"] for name in groups.get(each, [each])]
        if not names:
            raise MidribError(f"{group}.features: the training clouds share no sensor channel; add 'height'")
        values[group]["features"] = list(dict.fromkeys(names))
    weights = recipe.partition.weights
    shared = {name: weights[group] for group, names in groups.items() if group in weights for name in names}
    values["partition"]["weights"] = shared | {name: weights[name] for name in weights if name not in groups}
    return ResolvedRecipe(**values, scene=survey.scene, spacing=spacing)


def _clip(value: float, least: float, most: float) -> float:
    return min(max(value, least), most)


def _groups(channels: set[str], space: str) -> dict[str, list[str]]:
    """Return the names that stand for several features. `colour` falls back on the other channels."""
    sensed = [name for name in (space, "intensity", "returns") if channels >= {*FEATURES[name].channels}]
    return {"colour": [space] if space in sensed else sensed, "sensors": sensed, "shape": [*SHAPE]}
