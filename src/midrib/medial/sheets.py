"""The structured medial axis: atoms grouped into sheets, after Peters (2018)."""

from collections.abc import Callable
from copy import copy
from typing import Literal, NamedTuple, get_args

import numpy as np

from midrib.errors import MidribError
from midrib.geometry.components import components_where
from midrib.geometry.links import nearest_others
from midrib.kernels.jit import kernel
from midrib.kernels.vectors import dot, row_of
from midrib.medial.atoms import Atoms

Method = Literal["combined", "bisector", "separation", "overlap"]
_Test = Callable[[slice], np.ndarray]  # which of their neighbours some atoms resemble


class Sheets(NamedTuple):
    """The int32 sheet of each point's two atoms. Both sides share the ids, from 1 up; 0 means no sheet."""

    interior: np.ndarray
    exterior: np.ndarray


def medial_sheets(
    atoms: Atoms,
    method: Method = "combined",
    *,
    k: int = 10,
    bisector_deg: float = 20.0,
    separation_deg: float = 20.0,
    parallel_deg: float = 150.0,
    overlap: float = 1.2,
    min_count: int = 10,
    nearest: tuple[np.ndarray, np.ndarray] | None = None,
) -> Sheets:
    """Join each valid atom to those of the `k` nearest by centre that resemble it, and number the groups.

    Args:
        method: the test of resemblance. `combined` asks for both `bisector` and `separation`. Between
            parallel walls bisectors are arbitrary, so it then groups what is left by separation alone.
        bisector_deg: the angle between two bisectors must be less than this.
        separation_deg: two separation angles must differ by less than this.
        parallel_deg: only leftovers whose separation is greater than this are grouped again.
        overlap: the sum of two radii must be more than this times the distance between the centres.
        min_count: a group of fewer atoms is no sheet.
        nearest: from `nearest_atoms`, if several methods are to share one search.
    """
    if method not in get_args(Method):
        raise MidribError(f"method must be one of {', '.join(get_args(Method))}, not {method!r}")
    angles = {"bisector_deg": bisector_deg, "separation_deg": separation_deg, "parallel_deg": parallel_deg}
    for name, angle in angles.items():
        if not 0 <= angle <= 180:
            raise MidribError(f"{name} must be from 0 to 180, not {angle}")
    if not 0 < overlap < np.inf:
        raise MidribError(f"overlap must be a positive ratio, not {overlap}")
    if min_count < 1:
        raise MidribError(f"min_count must be at least 1, not {min_count}")

    neighbours, distances = nearest or nearest_atoms(atoms, k)
    if method == "overlap":
        ids = _groups(neighbours, min_count, _overlapping(atoms, neighbours, distances, overlap))
    elif method == "bisector":
        ids = _groups(neighbours, min_count, _aligned(atoms, neighbours, bisector_deg))
    else:
        separation = pooled(atoms, "separation")
        alike = _alike(separation, neighbours, separation_deg)
        if method == "separation":
            ids = _groups(neighbours, min_count, alike)
        else:
            ids = _groups(neighbours, min_count, alike, _aligned(atoms, neighbours, bisector_deg))
            ids = _with_parallel_walls(ids, neighbours, alike, separation > parallel_deg, min_count)

    sides = np.zeros((2, len(atoms.interior.valid)), np.int32)
    sides[np.stack([balls.valid for balls in atoms])] = ids
    return Sheets(*sides)


def nearest_atoms(atoms: Atoms, k: int) -> tuple[np.ndarray, np.ndarray]:
    return nearest_others(pooled(atoms, "centre"), k)


def pooled(atoms: Atoms, attribute: str) -> np.ndarray:
    """Return one attribute of the valid balls, the interior ones first."""
    # From a copy, which takes its cached attributes with it when it goes.
    return np.concatenate([getattr(copy(balls), attribute).compress(balls.valid, axis=0) for balls in atoms])


def _groups(neighbours: np.ndarray, min_count: int, *tests: _Test) -> np.ndarray:
    """Number, from 1, the groups that pass all tests and are large enough. The rest get 0."""
    groups = components_where(neighbours, lambda rows: np.all([test(rows) for test in tests], axis=0))
    kept = np.bincount(groups) >= min_count
    return (np.cumsum(kept, dtype=np.int32) * kept).take(groups)


def _with_parallel_walls(
    ids: np.ndarray, neighbours: np.ndarray, alike: _Test, parallel: np.ndarray, min_count: int
) -> np.ndarray:
    """Regroup only the nearly parallel leftovers: others would chain whole trees and streets together."""
    left = parallel & (ids == 0)
    regrown = _groups(
        neighbours, min_count, alike, lambda rows: left[rows, None] & left.take(neighbours[rows])
    )
    return np.where(left & (regrown > 0), regrown + ids.max(initial=0), ids)


def _overlapping(atoms: Atoms, neighbours: np.ndarray, distances: np.ndarray, ratio: float) -> _Test:
    radii = pooled(atoms, "radius")
    return lambda rows: radii[rows, None] + radii.take(neighbours[rows]) > ratio * distances[rows]


def _aligned(atoms: Atoms, neighbours: np.ndarray, limit_deg: float) -> _Test:
    bisectors, least_cosine = pooled(atoms, "bisector"), np.cos(np.radians(limit_deg))
    return lambda rows: _cosines(bisectors[rows], bisectors, neighbours[rows]) > least_cosine


def _alike(separation: np.ndarray, neighbours: np.ndarray, limit_deg: float) -> _Test:
    return lambda rows: np.abs(separation.take(neighbours[rows]) - separation[rows, None]) < limit_deg


@kernel
def _cosines(own: np.ndarray, bisectors: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    cosines = np.empty(neighbours.shape, np.float32)
    for i in range(len(own)):
        for rank in range(neighbours.shape[1]):
            cosines[i, rank] = dot(row_of(own, i), row_of(bisectors, neighbours[i, rank]))
    return cosines
