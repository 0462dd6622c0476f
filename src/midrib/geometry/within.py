"""The points within a distance of one place."""

import numpy as np

from midrib.geometry.tree import (
    Tree,
    Walk,
    enter,
    is_leaf,
    leaf_points,
    new_walk,
    point_at,
    points_in,
    root,
    squared_distances,
    take_nearest,
)
from midrib.kernels.jit import kernel
from midrib.kernels.lanes import WIDTH
from midrib.kernels.threads import in_parallel
from midrib.kernels.vectors import Point, dot, minus, row_of


@kernel
def slots_within(tree: Tree, walk: Walk, centre: Point, radius: float, found: np.ndarray) -> int:
    """Write the slots of the points nearer than `radius` into `found`, and return how many there are."""
    count, depth, squared_radius = 0, 0, np.float32(radius * radius)
    enter(tree, walk, depth, root(tree), centre, centre)
    while depth >= 0:
        node = take_nearest(walk, depth, squared_radius)
        if node < 0:
            depth -= 1
        elif is_leaf(tree, node):
            inside = squared_distances(leaf_points(tree, node), centre) < squared_radius
            for lane in range(points_in(tree, node)):
                found[np.uint64(count)] = WIDTH * node + lane
                count += (inside >> lane) & 1
        else:
            depth += 1
            enter(tree, walk, depth, node, centre, centre)
    return count


def ball_query(tree: Tree, centres: np.ndarray, radius: float, k: int) -> np.ndarray:
    """Return `k` indices from the ball around each centre, which must be one of the tree's points.

    They are spread evenly through the ball, and repeat where it holds fewer.
    """
    groups = np.empty((len(centres), k), np.int32)
    in_parallel(_ball_query, len(centres), tree, centres, radius, groups)
    return groups


@kernel
def _ball_query(
    first: int, last: int, tree: Tree, centres: np.ndarray, radius: float, groups: np.ndarray
) -> None:
    walk, found, order = new_walk(), np.empty(len(tree.order), np.uint32), tree.order
    k = groups.shape[1]
    for row in range(first, last):
        count = slots_within(tree, walk, row_of(centres, row), radius, found)
        stride = (count << 16) // k
        for rank in range(k):
            groups[row, rank] = order[found[(rank * stride + stride // 2) >> 16]]


def nearest_to(tree: Tree, centre: np.ndarray, count: int) -> np.ndarray:
    """Return the indices of up to `count` points, nearest to one centre first. This suits thousands."""
    slots, squared = _gather_enough(tree, centre, min(count, len(tree.order)))
    pairs = squared.view(np.int32).astype(np.int64) << 32 | tree.order[slots]
    return np.sort(pairs)[:count] & 0xFFFFFFFF


@kernel
def _gather_enough(tree: Tree, centre: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    walk, found, place = new_walk(), np.empty(len(tree.order), np.uint32), (centre[0], centre[1], centre[2])
    radius, hits = 1e-3, 0
    while hits < count:
        radius *= 1.3 if hits > count // 16 else 2.0
        hits = slots_within(tree, walk, place, radius, found)
    squared = np.empty(hits, np.float32)
    for hit in range(hits):
        offset = minus(point_at(tree, found[hit]), place)
        squared[hit] = dot(offset, offset)
    return found[:hits], squared
