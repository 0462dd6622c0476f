"""What the training clouds were like, and the ways in which another cloud can be too unlike them."""

from collections.abc import Iterator

import numpy as np

from midrib.cloud import Scene, Table
from midrib.geometry.sampling import point_spacing
from midrib.settings import Settings

_SPARSER = 2.5
_TALLER = 2.0
_BRIGHTER = 8.0
_FEWEST_POINTS = 64


class Seen(Settings):
    """The least and the greatest value among the prepared training clouds."""

    spacing: tuple[float, float]
    height: tuple[float, float] | None = None
    """From a cloud's low points to its high ones."""
    intensity: tuple[float, float] | None = None
    """Of a cloud's bright points."""


def measures(prepared: Table) -> dict[str, float]:
    found = {"spacing": point_spacing(prepared["xyz"]), "height": float(_extents(prepared)[2])}
    return found | ({"intensity": _brightness(prepared)} if "intensity" in prepared else {})


def seen_in(clouds: list[dict[str, float]]) -> Seen:
    values = {name: [cloud[name] for cloud in clouds if name in cloud] for name in Seen.model_fields}
    return Seen.model_validate({name: (min(each), max(each)) for name, each in values.items() if each})


def mismatches(seen: Seen, scene: Scene, sample: Table, spacing: float, points: int) -> Iterator[str]:
    """Yield a line for each reason to distrust the labels of a cloud, as thinned for the model."""
    if points < _FEWEST_POINTS:
        yield (
            f"at the model's scale its distinct points number {points}, too few to show a shape; "
            "check its units, or train on clouds like it"
        )
        return
    if spacing > _SPARSER * seen.spacing[1]:
        yield (
            f"its points are {spacing:,.2f} m apart, and the model learnt from {seen.spacing[1]:.2f} m; "
            "check its units, or train on clouds as sparse"
        )
    if not len(sample["xyz"]):
        return
    *across, height = _extents(sample)
    # Outdoors, a wide cloud may just be hilly.
    if seen.height and height > _TALLER * seen.height[1] and (scene == "indoor" or height > min(across)):
        yield (
            f"it is {height:.3g} m high, and the training clouds were at most {seen.height[1]:.3g} m; "
            "check its units and which axis is up"
        )
    if seen.intensity and "intensity" in sample:
        least, most = seen.intensity
        if not least / _BRIGHTER <= (brightness := _brightness(sample)) <= most * _BRIGHTER:
            yield (
                f"its intensity reaches {brightness:.5g}, against {most:.5g} in training; it is rescaled, "
                "but another sensor may see materials differently"
            )


def _extents(points: Table) -> np.ndarray:
    return np.ptp(np.quantile(points["xyz"], [0.01, 0.99], axis=0), axis=0)


def _brightness(points: Table) -> float:
    return float(np.percentile(np.abs(np.nan_to_num(points["intensity"])), 95))
