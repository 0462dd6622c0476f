"""The structured medial axis: atoms grouped into sheets, after Peters (2018)."""

from typing import Literal, NamedTuple, get_args

import numpy as np

from midrib.errors import MidribError
from midrib.geometry.links import components, links_where, nearest_others
from midrib.kernels.jit import kernel
from midrib.kernels.threads import in_parallel, thread_map
from midrib.kernels.vectors import dot, row_of
from midrib.medial.atoms import Atoms

Method = Literal["combined", "bisector", "separation", "overlap"]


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

    neighbours, distances = nearest_others(pooled(atoms, "centre"), k)
    if method == "overlap":
        radius = pooled(atoms, "radius")
        ids = _groups(neighbours, radius[:, None] + radius[neighbours] > overlap * distances, min_count)
    elif method == "bisector":
        ids = _groups(neighbours, _aligned(pooled(atoms, "bisector"), neighbours, bisector_deg), min_count)
    else:
        separation = pooled(atoms, "separation")
        alike = _alike(separation, neighbours, separation_deg)
        if method == "separation":
            ids = _groups(neighbours, alike, min_count)
        else:
            aligned = _aligned(pooled(atoms, "bisector"), neighbours, bisector_deg)
            ids = _groups(neighbours, alike & aligned, min_count)
            ids = _with_parallel_walls(ids, neighbours, alike, separation > parallel_deg, min_count)

    sides = np.zeros((2, len(atoms.interior.valid)), np.int32)
    sides[np.stack([balls.valid for balls in atoms])] = ids
    return Sheets(*sides)


def pooled(atoms: Atoms, attribute: str) -> np.ndarray:
    """Return one attribute of the valid balls, the interior ones first."""
    return np.concatenate(thread_map(lambda balls: getattr(balls, attribute)[balls.valid], list(atoms)))


def _groups(neighbours: np.ndarray, joined: np.ndarray, min_count: int) -> np.ndarray:
    """Number, from 1, the connected groups that are large enough. The rest get 0."""
    groups = components(links_where(neighbours, joined), len(neighbours))
    kept = np.bincount(groups) >= min_count
    return (np.cumsum(kept, dtype=np.int32) * kept)[groups]


def _with_parallel_walls(
    ids: np.ndarray, neighbours: np.ndarray, alike: np.ndarray, parallel: np.ndarray, min_count: int
) -> np.ndarray:
    """Regroup only the nearly parallel leftovers: others would chain whole trees and streets together."""
    left = parallel & (ids == 0)
    regrown = _groups(neighbours, alike & left[:, None] & left[neighbours], min_count)
    return np.where(left & (regrown > 0), regrown + ids.max(initial=0), ids)


def _aligned(bisectors: np.ndarray, neighbours: np.ndarray, limit_deg: float) -> np.ndarray:
    aligned = np.empty(neighbours.shape, np.bool_)
    least_cosine = np.cos(np.radians(limit_deg))
    in_parallel(_compare_bisectors, len(neighbours), bisectors, neighbours, least_cosine, aligned)
    return aligned


def _alike(separation: np.ndarray, neighbours: np.ndarray, limit_deg: float) -> np.ndarray:
    return np.abs(separation[neighbours] - separation[:, None]) < limit_deg


@kernel
def _compare_bisectors(
    first: int,
    last: int,
    bisectors: np.ndarray,
    neighbours: np.ndarray,
    least_cosine: float,
    aligned: np.ndarray,
) -> None:
    for i in range(first, last):
        for rank in range(neighbours.shape[1]):
            aligned[i, rank] = (
                dot(row_of(bisectors, i), row_of(bisectors, neighbours[i, rank])) > least_cosine
            )
