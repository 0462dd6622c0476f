"""Exact farthest-point sampling.

Every node of the tree remembers the most remote point under each child, so a new sample only visits the
boxes that it can affect, and the next one is found by walking straight down.
"""

import numpy as np

from midrib.errors import MidribError
from midrib.geometry.points import localised
from midrib.geometry.tree import (
    MAX_DEPTH,
    Tree,
    build_tree,
    child_gaps,
    first_child_of,
    is_leaf,
    leaf_points,
    point_at,
    root,
    squared_distances,
)
from midrib.kernels.jit import inlined, kernel
from midrib.kernels.lanes import WIDTH, first_lane, largest, load, minimum, store, with_lane
from midrib.kernels.vectors import Point


def farthest_points(xyz: np.ndarray, count: int) -> np.ndarray:
    """Return the indices of `count` points, each the farthest from those before, starting with point 0."""
    if not 1 <= count <= len(xyz):
        raise MidribError(f"count must be between 1 and the number of points, {len(xyz)}, not {count}")
    return farthest_in_tree(build_tree(localised(xyz)), count)


def farthest_in_tree(tree: Tree, count: int) -> np.ndarray:
    """Return what `farthest_points` does, for points that are already indexed."""
    is_point = np.arange(WIDTH * len(tree.leaves)).reshape(-1, WIDTH) < len(tree.order)
    is_child = tree.boxes[:, 0] < np.inf
    # By leaf or node, the squared distance from the samples to each point, or to each child's farthest.
    remoteness = np.where(np.concatenate([is_point, is_child]), np.float32(np.inf), np.float32(-1))
    chosen = np.empty(count, np.int32)
    _sample(tree, remoteness, int(tree.order.argmin()), chosen)
    return chosen


@kernel
def _sample(tree: Tree, remoteness: np.ndarray, slot: int, chosen: np.ndarray) -> None:
    path, pending, order = np.empty(MAX_DEPTH, np.int64), np.empty(MAX_DEPTH, np.int64), tree.order
    for i in range(len(chosen)):
        chosen[i] = order[slot]
        remoteness[slot >> 3, slot & 7] = -1  # below its own copies, so that it is not chosen again
        _add_sample(tree, remoteness, point_at(tree, slot), path, pending)
        node = root(tree)
        while not is_leaf(tree, node):
            node = first_child_of(tree, node) + _most_remote_lane(remoteness, node)
        slot = WIDTH * node + _most_remote_lane(remoteness, node)


@inlined
def _most_remote_lane(remoteness: np.ndarray, node: int) -> int:
    lanes = load(remoteness, node)
    return first_lane(lanes == largest(lanes))


@inlined
def _add_sample(
    tree: Tree, remoteness: np.ndarray, sample: Point, path: np.ndarray, pending: np.ndarray
) -> None:
    depth, node = 0, root(tree)
    affected = child_gaps(tree, node, sample, sample) <= load(remoteness, node)
    while affected or depth:
        if affected:
            child = first_child_of(tree, node) + first_lane(affected)
            if not is_leaf(tree, child):
                path[depth], pending[depth] = node, affected
                depth, node = depth + 1, child
                affected = child_gaps(tree, node, sample, sample) <= load(remoteness, node)
                continue
            lanes = minimum(load(remoteness, child), squared_distances(leaf_points(tree, child), sample))
            store(remoteness, child, lanes)
        else:
            lanes = load(remoteness, node)
            depth -= 1
            node, affected = path[depth], pending[depth]
        store(remoteness, node, with_lane(load(remoteness, node), first_lane(affected), largest(lanes)))
        affected &= affected - 1
