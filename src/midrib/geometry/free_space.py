"""Which side of a surface is free space, judged without knowing where the scanner stood.

Each point sends a few rays to both sides until they strike something. Space with scanned points beneath
it was open to the scanner; space under the ground, inside a building or behind a wall has none.
"""

from typing import NamedTuple

import numpy as np

from midrib.cloud import Scene
from midrib.geometry.cells import Grid, cell_at, grid_of, least_per_cell
from midrib.geometry.sampling import point_spacing
from midrib.kernels.jit import inlined, kernel
from midrib.kernels.threads import in_parallel
from midrib.kernels.vectors import Point, dot, minus, plus, row_of, times, unit

_CELL_IN_SPACINGS = 2.5
_STEP_IN_SPACINGS = 2.0
_STEPS = 28
_RAYS = 2
# How surely a place is free, by whether points lie [beneath it][over it].
_OPENNESS = {
    "outdoor": np.array([[0.15, 0.0], [1.0, 0.1]]),
    "indoor": np.array([[0.0, 0.1], [0.6, 1.0]]),
}
_SCATTER = np.random.default_rng(0).normal(size=(251, 3))
_SCATTER *= 0.95 / np.linalg.norm(_SCATTER, axis=1, keepdims=True)


class _Space(NamedTuple):
    voxels: Grid
    occupants: np.ndarray  # a point from each voxel
    columns: Grid
    lowest: np.ndarray  # height by column
    highest: np.ndarray
    openness: np.ndarray
    top: float  # nothing above this counts as free
    spacing: float


def free_side(points: np.ndarray, normals: np.ndarray, scene: Scene, order: np.ndarray) -> np.ndarray:
    """Return how much more open it is in front of each normal than behind it, from -1 to 1.

    The points are taken in an `order` that keeps neighbours together, so that rays find their cells cached.
    """
    spacing = point_spacing(points) or 1.0
    voxels, voxel_of = grid_of(points, _CELL_IN_SPACINGS * spacing)
    columns, column_of = grid_of(points, _CELL_IN_SPACINGS * spacing, columns=True)
    z = points[:, 2].copy()
    space = _Space(
        voxels,
        points[least_per_cell(voxel_of, z, voxels.occupied)],
        columns,
        z[least_per_cell(column_of, z, columns.occupied)],
        z[least_per_cell(column_of, -z, columns.occupied)],
        _OPENNESS[scene],
        float(np.quantile(z, 0.99)) + spacing if scene == "indoor" else np.inf,
        spacing,
    )
    evidence = np.zeros(len(points))
    in_parallel(_compare_sides, len(points), space, points, normals, order, _SCATTER, evidence)
    return evidence


@kernel
def _compare_sides(
    first: int,
    last: int,
    space: _Space,
    points: np.ndarray,
    normals: np.ndarray,
    order: np.ndarray,
    scatter: np.ndarray,
    evidence: np.ndarray,
) -> None:
    for i in order[first:last]:
        for ray in range(_RAYS):
            offset = row_of(scatter, (_RAYS * i + ray) % len(scatter))
            for side in (1.0, -1.0):
                normal = times(row_of(normals, i), side)
                # Mirror images on the two sides, so that chance favours neither.
                mirrored = plus(offset, times(normal, abs(dot(offset, normal)) - dot(offset, normal)))
                open_steps = _open_steps(space, row_of(points, i), normal, unit(plus(normal, mirrored)))
                evidence[i] += side * open_steps / (_RAYS * _STEPS)


@inlined
def _open_steps(space: _Space, start: Point, normal: Point, direction: Point) -> float:
    total, margin = 0.0, space.spacing
    for step in range(1, _STEPS + 1):
        x, y, z = plus(start, times(direction, step * _STEP_IN_SPACINGS * space.spacing))
        if z > space.top:
            break
        column = cell_at(space.columns, x, y, z)
        if column < 0:
            total += space.openness[0, 0]
            continue
        lowest, highest = space.lowest[column], space.highest[column]
        voxel = cell_at(space.voxels, x, y, z) if lowest - margin < z < highest + margin else -1
        # A voxel of the ray's own surface does not stop it.
        if voxel >= 0 and dot(minus(row_of(space.occupants, voxel), start), normal) > margin:
            break
        total += space.openness[int(lowest < z), int(highest > z)]
    return total
