"""Thinning a cloud. Each function returns the indices of the points to keep."""

import numpy as np

from midrib.geometry.cells import cell_means, grid_of, least_per_cell
from midrib.geometry.neighbours import knn, search_leaf
from midrib.geometry.points import localised
from midrib.geometry.tree import Tree, build_tree, new_walk, points_in
from midrib.geometry.within import slots_within
from midrib.kernels.jit import kernel
from midrib.kernels.lanes import WIDTH, load, pair_values, store
from midrib.kernels.threads import in_parallel
from midrib.kernels.vectors import row_of

SAME_PLACE = 1e-6  # metres; a voxel of this size merges only the copies of a point
_SPACING_SAMPLE = 20_000
_SPACING_NEIGHBOURS = 12


def point_spacing(xyz: np.ndarray) -> float:
    """Return the side of the square of surface that a typical point has to itself, or 0 if all coincide."""
    if len(xyz) < 2:
        return 0.0
    k = min(_SPACING_NEIGHBOURS, len(xyz))
    distances = knn(xyz, k, xyz[:: len(xyz) // _SPACING_SAMPLE + 1])[1]
    # Copies of a point are as many among its neighbours as on itself, and add no detail.
    distinct = k / np.count_nonzero(distances == 0, axis=1)
    spacings = distances[:, -1] * np.sqrt(np.pi / distinct)
    return float(np.median(spacings[spacings > 0])) if spacings.any() else 0.0


def voxel_sample(xyz: np.ndarray, size: float, origin: np.ndarray | None = None) -> np.ndarray:
    """Keep the point nearest to each voxel's centroid: a real point keeps a true label and a sharp edge."""
    points = localised(xyz, origin)
    grid, cells = grid_of(points, size)
    squared = np.zeros(len(points), np.float32)
    _add_squared_offsets(points, cells, cell_means(cells, points, grid.occupied, np.float64), squared)
    return least_per_cell(cells, squared, grid.occupied)


def spaced_sample(xyz: np.ndarray, distance: float) -> np.ndarray:
    """Keep each point, in order, unless one already kept is nearer than `distance`."""
    if len(xyz) == 0:
        return np.empty(0, np.int64)
    points = localised(xyz)
    kept = np.ones(len(points), np.bool_)
    _drop_crowded(build_tree(points), points, distance, kept)
    return np.flatnonzero(kept)


def inliers(xyz: np.ndarray, k: int, deviations: float) -> np.ndarray:
    """Keep the points whose mean distance to `k` neighbours, themselves included, is not unusually large."""
    if len(xyz) < 2:
        return np.arange(len(xyz))
    tree = build_tree(localised(xyz))
    means = np.empty(len(xyz))
    in_parallel(_mean_distances, len(tree.leaves), tree, min(k, len(xyz)), means)
    return np.flatnonzero(means <= means.mean() + deviations * means.std(ddof=1))


@kernel
def _add_squared_offsets(
    points: np.ndarray, cells: np.ndarray, centroids: np.ndarray, squared: np.ndarray
) -> None:
    for i in range(len(points)):
        for axis in range(3):
            squared[i] += (points[i, axis] - centroids[cells[i], axis]) ** 2


@kernel
def _drop_crowded(tree: Tree, points: np.ndarray, distance: float, kept: np.ndarray) -> None:
    walk, found, order = new_walk(), np.empty(len(points), np.uint32), tree.order
    for i in range(len(points)):
        if kept[i]:
            for hit in range(slots_within(tree, walk, row_of(points, i), distance, found)):
                kept[order[found[hit]]] = False
            kept[i] = True


@kernel
def _mean_distances(first: int, last: int, tree: Tree, k: int, means: np.ndarray) -> None:
    walk, nearest, squared = new_walk(), np.empty((k, WIDTH)), np.empty((k, WIDTH), np.float32)
    for leaf in range(first, last):
        search_leaf(tree, tree, leaf, walk, nearest)
        for rank in range(k):
            store(squared, rank, pair_values(load(nearest, rank)))
        for lane in range(points_in(tree, leaf)):
            total = 0.0
            for rank in range(k):
                total += np.sqrt(squared[rank, lane])
            means[tree.order[WIDTH * leaf + lane]] = total / k
