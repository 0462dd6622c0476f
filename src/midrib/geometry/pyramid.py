"""A cloud at several resolutions, each described in ways that no turn about z changes.

Each level has the centroids of the last one's points, in cubes twice as wide. A level's lengths are in its
own cubes. All descriptions are squashed to a range of about two, so they need no scaling.
"""

from typing import NamedTuple

import numpy as np

from midrib.geometry.cells import Grid, cell_at, cell_means, grid_of
from midrib.geometry.neighbours import search_leaf
from midrib.geometry.scatter import eigenvalues, eigenvector, scatter_of
from midrib.geometry.tree import Tree, build_tree, new_walk, points_in
from midrib.kernels.jit import inlined, kernel
from midrib.kernels.lanes import WIDTH, pair_index
from midrib.kernels.vectors import dot, minus, row_of, set_row

NEIGHBOURS = 12
RISE, RUN, OFF_PLANE, BEND = EDGE_COLUMNS = range(4)
SHAPE_COLUMNS, STANDING_COLUMNS, FAMILY_COLUMNS = 12, 4, 3
_COLUMN_WIDTH = 1.5


class Level(NamedTuple):
    """Points that are near in space are near in these arrays."""

    points: np.ndarray  # (n, 3) float32
    normals: np.ndarray  # never downwards
    neighbours: np.ndarray  # (n, 12) int32, nearest first; a point stands in for those it lacks
    edges: np.ndarray  # (n, 12, 4) how each neighbour lies to the point
    shape: np.ndarray  # (n, 12) of the neighbourhood
    columns: np.ndarray  # (n,) the upright column that each point is in
    standing: np.ndarray  # (n, 4) how far the point is from the ends of its column, and of those around
    parents: np.ndarray  # (n,) rows of the next level
    family: np.ndarray  # (n, 3) the number of its children, and its offset from its parent


def build_pyramid(points: np.ndarray, depth: int) -> tuple[np.ndarray, list[Level]]:
    """From float32 points in spacings, return the first level's rows among them, and the levels."""
    tree, children = build_tree(points), np.ones(len(points), np.int64)
    rows, levels = tree.order, []
    for _ in range(depth):
        points, children = points.take(tree.order, axis=0), children.take(tree.order)
        normals, neighbours, edges, shape = _neighbourhoods(tree, points)
        grid, columns = grid_of(points, _COLUMN_WIDTH, columns=True)
        standing = _standing(grid, columns, points)

        grid, cells = grid_of(points, 2.0)
        centroids = cell_means(cells, points, grid.occupied)
        family = _family(points, normals, children, centroids, cells)
        tree, slots = build_tree(centroids / 2), np.empty(len(centroids), np.int32)
        slots[tree.order] = np.arange(len(slots), dtype=np.int32)
        levels.append(
            Level(points, normals, neighbours, edges, shape, columns, standing, slots.take(cells), family)
        )
        points, children = centroids / 2, np.bincount(cells)
    return rows, levels


@inlined
def squashed(length: float, half: float) -> float:
    """Bring a length within ±2, so that `half` becomes 1."""
    return 2 * length / (abs(length) + half)


@kernel
def _neighbourhoods(tree: Tree, points: np.ndarray) -> tuple[np.ndarray, ...]:
    count, k = len(points), min(NEIGHBOURS, len(points))
    normals, shape = np.empty((count, 3), np.float32), np.empty((count, SHAPE_COLUMNS), np.float32)
    neighbours, walk, nearest = np.empty((count, NEIGHBOURS), np.int32), new_walk(), np.empty((k, WIDTH))
    for leaf in range(len(tree.leaves)):
        search_leaf(tree, tree, leaf, walk, nearest)
        for lane in range(points_in(tree, leaf)):
            own = WIDTH * leaf + lane
            for rank in range(NEIGHBOURS):
                neighbours[own, rank] = np.int64(pair_index(nearest[rank, lane])) if rank < k else own
            matrix = scatter_of(tree, nearest, lane)
            greatest, middle, least = eigenvalues(matrix)
            x, y, z = eigenvector(matrix, least)
            side = 1 if z >= 0 else -1
            set_row(normals, own, (side * x, side * y, side * z))

            length, width = np.sqrt(max(greatest, 0)) / k + 1e-6, np.sqrt(max(middle, 0)) / k
            thickness, upright = np.sqrt(max(least, 0)) / k, matrix[5] / (greatest + middle + least + 1e-9)
            shape[own, 0], shape[own, 1] = 2.3 - 3 * width / length, 3 * thickness / length - 0.7
            shape[own, 2], shape[own, 3] = squashed(thickness, 0.05) - 1, 3 * squashed(length, 1) - 3
            shape[own, 4], shape[own, 5] = squashed(1 - abs(z), 0.02) - 1, 2 * abs(z) - 1
            shape[own, 6] = 3 * upright - 0.7

    edges = np.empty((count, NEIGHBOURS, 4), np.float32)
    for own in range(count):
        _describe_edges(own, points, normals, neighbours, edges, shape)
    return normals, neighbours, edges, shape


@inlined
def _describe_edges(
    own: int,
    points: np.ndarray,
    normals: np.ndarray,
    neighbours: np.ndarray,
    edges: np.ndarray,
    shape: np.ndarray,
) -> None:
    """Fill a point's edges, and the part of its shape that says where it lies among its neighbours."""
    place, normal = row_of(points, own), row_of(normals, own)
    low = high = x = y = z = np.float32(0)
    for rank in range(NEIGHBOURS):
        other = np.uint32(neighbours[own, rank])
        dx, dy, dz = offset = minus(row_of(points, other), place)
        scale = np.float32(2) / np.sqrt(np.float32(4) + dot(offset, offset))
        edges[own, rank, RISE], edges[own, rank, RUN] = dz * scale, np.sqrt(dx * dx + dy * dy) * scale
        edges[own, rank, OFF_PLANE] = np.float32(2) * dot(normal, offset) * scale
        edges[own, rank, BEND] = np.float32(1) - abs(dot(normal, row_of(normals, other)))
        low, high, x, y, z = min(low, dz), max(high, dz), x + dx, y + dy, z + dz
    shape[own, 7], shape[own, 8] = squashed(-low, 0.5), squashed(high, 0.5)
    shape[own, 9], shape[own, 10] = (
        squashed(z / NEIGHBOURS, 0.2),
        squashed(np.sqrt(x * x + y * y) / NEIGHBOURS, 0.5),
    )
    shape[own, 11] = squashed(dot(normal, (x, y, z)) / NEIGHBOURS, 0.1)


@kernel
def _standing(grid: Grid, columns: np.ndarray, points: np.ndarray) -> np.ndarray:
    ends, members = np.empty((grid.occupied, 4), np.float32), np.empty(grid.occupied, np.int32)
    ends[:] = np.inf  # the least z and the least −z: of the column, and then of the nine around it
    for i in range(len(points)):
        column, z = columns[i], points[i, 2]
        ends[column, 0], ends[column, 1], members[column] = (
            min(ends[column, 0], z),
            min(ends[column, 1], -z),
            i,
        )
    for column in range(len(ends)):
        x, y, _ = row_of(points, members[column])
        for step in range(9):
            other = cell_at(
                grid, x + (step // 3 - 1) * _COLUMN_WIDTH, y + (step % 3 - 1) * _COLUMN_WIDTH, 0.0
            )
            other = column if other < 0 else other
            for end in range(2):
                ends[column, 2 + end] = min(ends[column, 2 + end], ends[other, end])

    standing = np.empty((len(points), STANDING_COLUMNS), np.float32)
    for i in range(len(points)):
        column, z = columns[i], points[i, 2]
        standing[i, 0], standing[i, 1] = squashed(z - ends[column, 0], 1), squashed(-z - ends[column, 1], 2)
        standing[i, 2], standing[i, 3] = squashed(z - ends[column, 2], 2), squashed(-z - ends[column, 3], 4)
    return standing


@kernel
def _family(
    points: np.ndarray, normals: np.ndarray, children: np.ndarray, centroids: np.ndarray, cells: np.ndarray
) -> np.ndarray:
    family = np.empty((len(points), FAMILY_COLUMNS), np.float32)
    for i in range(len(points)):
        offset = minus(row_of(points, i), row_of(centroids, cells[i]))
        set_row(
            family,
            i,
            (2 * squashed(children[i] - 1, 3) - 1, 2 * offset[2], 3 * dot(offset, row_of(normals, i))),
        )
    return family
