"""How a recipe's `auto` values follow from its budget and the training clouds."""

from collections.abc import Collection
from typing import Any, NamedTuple

from midrib.cloud import Scene
from midrib.errors import MidribError
from midrib.features.points import FEATURES
from midrib.medial.atoms import RADIUS_IN_SPACINGS
from midrib.pipeline.recipe import Budget, Recipe, ResolvedRecipe


class Survey(NamedTuple):
    """What is known about the training clouds."""

    scene: Scene
    spacing: float
    channels: Collection[str] = ()  # those that all of them carry
    points: int = 0


class _Budget(NamedTuple):
    width: float
    neighbours: int
    block_points: int
    learning_rate: float
    steps: tuple[int, int]  # for the smallest and the largest training sets
    finest_voxel: dict[str, float]  # metres; on denser points, a block would see too little of the scene


_BUDGETS: dict[Budget, _Budget] = {
    "quick": _Budget(0.5, 16, 2048, 0.005, (800, 2400), {"outdoor": 0.16, "indoor": 0.05}),
    "paper": _Budget(1.0, 32, 24_000, 0.01, (20_000, 20_000), {"outdoor": 0.08, "indoor": 0.04}),
}
_POINTS_PER_STEP = 300
_BALL_IN_SPACINGS = 4
_COARSEST_VOXEL_IN_SPACINGS = 8


def resolve(recipe: Recipe, survey: Survey) -> ResolvedRecipe:
    budget, voxel = _BUDGETS[recipe.budget], recipe.prepare.voxel
    if voxel == "auto":
        voxel = _clip(
            budget.finest_voxel[survey.scene], survey.spacing, _COARSEST_VOXEL_IN_SPACINGS * survey.spacing
        )
    spacing = max(survey.spacing, voxel, recipe.prepare.min_distance)
    automatic: dict[str, dict[str, float]] = {
        "prepare": {"voxel": voxel},
        "medial": {"radius": RADIUS_IN_SPACINGS * spacing},
        "model": {
            "radius": _BALL_IN_SPACINGS * spacing,
            "width": budget.width,
            "neighbours": budget.neighbours,
            "block_points": budget.block_points,
        },
        "training": {
            "steps": _clip(round(survey.points // _POINTS_PER_STEP, -2), *budget.steps),
            "learning_rate": budget.learning_rate,
        },
    }
    values: dict[str, Any] = recipe.model_dump()
    for group, settings in automatic.items():
        values[group] |= {key: value for key, value in settings.items() if values[group][key] == "auto"}
    values["model"]["features"] = _with_colour(recipe.model.features, {*survey.channels})
    return ResolvedRecipe(**values, scene=survey.scene, spacing=spacing)


def _clip(value: float, least: float, most: float) -> float:
    return min(max(value, least), most)


def _with_colour(features: list[str], channels: set[str]) -> list[str]:
    """Replace `colour` by RGB, or else by the other sensor channels."""
    sensed = [
        name for name, feature in FEATURES.items() if feature.channels and channels >= {*feature.channels}
    ]
    colour = ["rgb"] if "rgb" in sensed else sensed
    names = [name for feature in features for name in (colour if feature == "colour" else [feature])]
    if not names:
        raise MidribError("model.features: the training clouds share no sensor channel; add 'height'")
    return list(dict.fromkeys(names))
