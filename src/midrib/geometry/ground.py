"""Height above a local ground surface, found from geometry alone.

The surface is refined from coarse to fine, in the manner of Axelsson's (2000) progressive densification.
Each round takes a low point from every column, keeps those that lie close to the surface so far, and fits
local planes through them. Planes follow slopes. A low quantile rather than the minimum ignores patches of
noise under the ground, and lone points are never taken.
"""

from typing import NamedTuple

import numpy as np

from midrib.cloud import Scene
from midrib.geometry.cells import grid_of, least_per_cell
from midrib.geometry.components import components_where
from midrib.geometry.neighbours import search
from midrib.geometry.points import flattened, localised, origin_of
from midrib.geometry.sampling import voxel_sample
from midrib.geometry.tree import Tree, build_tree
from midrib.kernels.jit import kernel
from midrib.kernels.threads import in_parallel
from midrib.kernels.vectors import minus, row_of


class _Terrain(NamedTuple):
    widest_object: float  # metres; any wider thing with no ground seen beneath it is taken for ground
    highest_step: float  # metres that the surface may rise in one round
    roughness: float  # point spacings up to which a surface is smooth, and followed wherever it leads
    bend: float  # how fast the ground may bend away from a local plane
    stiffness: float  # how strongly planes are held level


_TERRAINS = {"outdoor": _Terrain(64.0, 1.0, 0.2, 0.2, 0.003), "indoor": _Terrain(8.0, 0.1, 0.0, 0.03, 1.0)}
_CELL_IN_SPACINGS = 3
_ROUNDS_PER_SIZE = 3
_LOW_QUANTILE = 0.03
_PLANE_POINTS = 8
_FARTHEST_CORNER = 4096  # metres; moving to a stray point beyond would cost float32 its precision
_COMPANY, _COMPANY_NEIGHBOURS = 3, 25


def height_above_ground(
    xyz: np.ndarray, spacing: float, scene: Scene = "outdoor", corner: np.ndarray | None = None
) -> np.ndarray:
    """Return each point's float32 height above the terrain, or the floor indoors. Lengths are metres.

    For a tile, `corner` is the least one of the whole cloud.
    """
    points, terrain = localised(xyz), _TERRAINS[scene]
    if len(points) == 0:
        return np.empty(0, np.float32)
    # Columns start at a corner, so that a cloud narrower than the widest object is one column, not four.
    least = points.min(axis=0) if corner is None else (corner - origin_of(xyz)).astype(np.float32)
    points -= np.maximum(least, -_FARTHEST_CORNER)
    cell = _CELL_IN_SPACINGS * spacing
    grid, columns = grid_of(points, cell, columns=True)
    lows = points[least_per_cell(columns, points[:, 2].copy(), grid.occupied)]
    return _heights(points, _plan(points), _ground_points(lows, spacing, terrain), cell, terrain)[0]


def _ground_points(lows: np.ndarray, spacing: float, terrain: _Terrain) -> np.ndarray:
    plan = _plan(lows)
    neighbours, distances = search(plan, plan, min(_COMPANY_NEIGHBOURS, len(lows)))
    patches = _smooth_patches(lows, neighbours, distances, spacing, terrain)
    on_ground = np.zeros(len(lows), bool)  # by patch
    rough = np.bincount(patches)[patches] == 1

    halvings = np.log2(terrain.widest_object / (_CELL_IN_SPACINGS * spacing))
    sizes = terrain.widest_object / 2.0 ** np.arange(1, halvings + 0.5)
    usable = np.flatnonzero(_has_company(lows[:, 2].copy(), neighbours, distances, spacing))
    if len(usable) == 0:
        return lows[[lows[:, 2].argmin()]]
    seeds, counts = _low_per_column(lows[usable], lows[usable, 2], terrain.widest_object)
    seeds = usable[seeds[counts >= counts.mean() / 2]]  # a sliver at the edge may be all roof
    for size in np.repeat(sizes, _ROUNDS_PER_SIZE):
        if size >= terrain.widest_object / 4:
            on_ground[patches[seeds]] = True
        heights, reach = _heights(lows, plan, lows[seeds], size, terrain)
        allowed = np.minimum(terrain.bend * np.maximum(reach, size / 2), terrain.highest_step)
        trusted = on_ground[patches]
        in_pit = rough & (heights < -max(size / 4, terrain.highest_step))
        usable = np.flatnonzero(trusted | _has_company(heights, neighbours, distances, spacing) & ~in_pit)
        candidates = usable[_low_per_column(lows[usable], heights[usable], size)[0]] if len(usable) else seeds
        accepted = candidates[trusted[candidates] | (heights[candidates] < allowed[candidates])]
        seeds = accepted if len(accepted) else seeds
    return lows[seeds]


def _plan(points: np.ndarray) -> Tree:
    return build_tree(flattened(points))


def _smooth_patches(
    lows: np.ndarray, neighbours: np.ndarray, distances: np.ndarray, spacing: float, terrain: _Terrain
) -> np.ndarray:
    """Number the stretches of surface without a step, which carry the ground up hills of any height."""
    around = np.ascontiguousarray(neighbours[:, : _PLANE_POINTS + 1])
    misfits = np.empty(len(lows), np.float32)
    in_parallel(_fit_planes, len(lows), lows, lows, around, distances, terrain.stiffness, misfits)
    smooth = np.abs(misfits)[around].max(axis=1) < terrain.roughness * spacing
    return components_where(around, lambda rows: smooth[rows, None] & smooth.take(around[rows]))


@kernel
def _has_company(
    heights: np.ndarray, neighbours: np.ndarray, distances: np.ndarray, spacing: float
) -> np.ndarray:
    """Tell the points with several neighbours at their own level from lone ones, as low noise is."""
    accompanied = np.empty(len(heights), np.bool_)
    for i in range(len(heights)):
        company = 0
        for rank in range(1, neighbours.shape[1]):
            rise = heights[neighbours[i, rank]] - heights[i]
            company += abs(rise) < 0.5 * spacing + 0.1 * distances[i, rank]
        accompanied[i] = company >= _COMPANY
    return accompanied


def _low_per_column(points: np.ndarray, heights: np.ndarray, size: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the index of a low point in each column, and the number of points there."""
    columns = grid_of(points, size, columns=True)[1]
    counts = np.bincount(columns)
    order = np.argsort(columns * (float(np.ptp(heights)) + 1) + heights)
    return order[np.cumsum(counts) - counts + (_LOW_QUANTILE * counts).astype(int)], counts


def _heights(
    points: np.ndarray, plan: Tree, seeds: np.ndarray, size: float, terrain: _Terrain
) -> tuple[np.ndarray, np.ndarray]:
    """Return the heights above planes through seeds about `size` apart, and the distance to the nearest."""
    nearest, distances = search(_plan(seeds), plan, min(_PLANE_POINTS, len(seeds)))
    heights = np.empty(len(points), np.float32)
    in_parallel(_fit_planes, len(points), points, seeds, nearest, distances, terrain.stiffness, heights)
    # Over a gap, such as a building, the nearest seeds all lie to one side. Sparser ones span it.
    in_gap = np.flatnonzero(distances[:, 0] > 1.5 * size)
    if len(in_gap) and len(seeds) > _PLANE_POINTS:
        sparser = seeds[voxel_sample(flattened(seeds), 2 * size)]
        heights[in_gap] = _heights(points[in_gap], _plan(points[in_gap]), sparser, 2 * size, terrain)[0]
    return heights, distances[:, 0]


@kernel
def _fit_planes(
    first: int,
    last: int,
    points: np.ndarray,
    seeds: np.ndarray,
    nearest: np.ndarray,
    distances: np.ndarray,
    stiffness: float,
    heights: np.ndarray,
) -> None:
    for i in range(first, last):
        softening = (0.3 * distances[i, nearest.shape[1] - 1]) ** 2 + 1e-12
        total = x = y = z = xx = xy = yy = xz = yz = 0.0
        for rank in range(nearest.shape[1]):
            dx, dy, dz = minus(row_of(seeds, nearest[i, rank]), row_of(points, i))
            weight = 1 / (distances[i, rank] ** 2 + softening) ** 2
            total, x, y, z = total + weight, x + weight * dx, y + weight * dy, z + weight * dz
            xx, xy, yy = xx + weight * dx * dx, xy + weight * dx * dy, yy + weight * dy * dy
            xz, yz = xz + weight * dx * dz, yz + weight * dy * dz
        x, y, z = x / total, y / total, z / total
        ridge = stiffness * (xx + yy) / total + 1e-12
        xx, xy, yy = xx / total - x * x + ridge, xy / total - x * y, yy / total - y * y + ridge
        xz, yz = xz / total - x * z, yz / total - y * z
        determinant = xx * yy - xy * xy
        heights[i] = (x * (xz * yy - yz * xy) + y * (yz * xx - xz * xy)) / determinant - z
