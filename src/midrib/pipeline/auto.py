"""How a recipe's `auto` values follow from its budget and the training clouds."""

from collections.abc import Collection, Mapping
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
    finest_voxels: tuple[float, float]  # metres, outdoors and indoors; finer points would cost context
    model: Mapping[str, Any] = {}
    learning_rate: float = 0
    steps: tuple[int, int] | None = None  # for the smallest and the largest training sets
    if_dense: Mapping[str, Any] = {}  # changes to the model where thinning saves the time for them
    points_per_step: int = 300


_QUICK, _FINE, _LONG = (0.16, 0.05), (0.08, 0.04), (20_000, 20_000)
_SMALL_SPG = {"width": 0.25, "views": 2, "part_points": 12, "block_parts": 128, "iterations": 4}
_PUBLISHED_SPG = {"width": 1.0, "views": 10, "part_points": 128, "block_parts": 512, "iterations": 10}
_LEAN_PYRAMID = {
    "width": 0.75,
    "block_points": 4096,
    "members": 2,
    "views": 1,
    "least_scale": 0.8,
    "forest": False,
}
_LARGE_PYRAMID = _LEAN_PYRAMID | {"width": 1.5, "block_points": 8192, "members": 8, "views": 8}
_CLOSE_RANGE = {"least_scale": 0.95, "forest": True}
_RICH_PYRAMID = _CLOSE_RANGE | {"width": 1.0, "block_points": 2700, "members": 4, "views": 4}
_POINTNET: dict[Budget, _Budget] = {
    "quick": _Budget(_QUICK, {"width": 0.25, "neighbours": 16, "block_points": 2048}, 0.002, (1200, 1500)),
    "paper": _Budget(_FINE, {"width": 1.0, "neighbours": 32, "block_points": 4096}, 0.002, _LONG),
}
_BUDGETS: dict[str, dict[Budget, _Budget]] = {
    "pointnet": _POINTNET,
    "jsis3d": _POINTNET,
    "pointnet2": {
        "quick": _Budget(_QUICK, {"width": 0.5, "neighbours": 16, "block_points": 2048}, 0.005, (800, 2400)),
        "paper": _Budget(_FINE, {"width": 1.0, "neighbours": 32, "block_points": 24_000}, 0.01, _LONG),
    },
    "spg": {
        "quick": _Budget(_QUICK, _SMALL_SPG | {"members": 3, "transformer": False}, 0.01, (800, 1600)),
        "paper": _Budget(_FINE, _PUBLISHED_SPG | {"members": 1, "transformer": True}, 0.005, _LONG),
    },
    "pyramid": {
        "quick": _Budget(_QUICK, _LEAN_PYRAMID, 0.003, (350, 500), _RICH_PYRAMID, 5000),
        "paper": _Budget(_QUICK, _LARGE_PYRAMID, 0.003, (4000, 4000), _CLOSE_RANGE),
    },
    "forest": {"quick": _Budget((0.16, 0.04)), "paper": _Budget(_FINE)},
}
_ONLY_THINNING: dict[Budget, _Budget] = {"quick": _Budget(_QUICK), "paper": _Budget(_FINE)}
_BALL_IN_SPACINGS = 4
_COARSEST_VOXEL_IN_SPACINGS = 8


def resolve(recipe: Recipe, survey: Survey) -> ResolvedRecipe:
    """Fill in all that the model uses but the partition's strength, which takes a job of its own."""
    budget, voxel = _BUDGETS.get(recipe.model.name, _ONLY_THINNING)[recipe.budget], recipe.prepare.voxel
    finest = budget.finest_voxels[survey.scene == "indoor"]
    if voxel == "auto":
        voxel = _clip(finest, survey.spacing, _COARSEST_VOXEL_IN_SPACINGS * survey.spacing)
    spacing = max(survey.spacing, voxel, recipe.prepare.min_distance)
    automatic: dict[str, dict[str, Any]] = {
        "prepare": {"voxel": voxel},
        "medial": {"radius": RADIUS_IN_SPACINGS * spacing},
        "model": {"radius": _BALL_IN_SPACINGS * spacing, **budget.model},
    }
    if budget.steps:
        steps = _clip(round(survey.points // budget.points_per_step, -2), *budget.steps)
        automatic["training"] = {"steps": steps, "learning_rate": budget.learning_rate}
    if survey.spacing <= finest:
        automatic["model"] |= budget.if_dense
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
