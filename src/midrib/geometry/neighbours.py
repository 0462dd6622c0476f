"""Exact nearest neighbours. The eight points of a leaf search together, one to a lane."""

from collections.abc import Callable
from typing import Any

import numpy as np

from midrib.errors import MidribError
from midrib.geometry.points import localised, origin_of
from midrib.geometry.tree import (
    Tree,
    Walk,
    build_tree,
    enter,
    is_leaf,
    leaf_points,
    new_walk,
    point_at,
    points_in,
    root,
    squared_distances,
    squared_gaps,
    take_nearest,
)
from midrib.kernels.jit import inlined, kernel
from midrib.kernels.lanes import (
    WIDTH,
    Lanes,
    filled,
    first_lane,
    largest,
    load,
    maximum,
    minimum,
    pair,
    pair_index,
    pair_values,
    smallest,
    store,
)
from midrib.kernels.threads import in_parallel, thread_map

_GROUP_LEAVES = 1024


def knn(xyz: np.ndarray, k: int, queries: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Return the indices of and distances to each point's `k` nearest points, nearest first.

    Each point is its own first neighbour. With `queries`, there is a row for each of those instead.
    """
    origin = origin_of(xyz)
    if not 1 <= k <= len(xyz):
        raise MidribError(f"k must be between 1 and the number of points, {len(xyz)}, not {k}")
    tree = build_tree(localised(xyz, origin))
    if queries is None:
        return search(tree, tree, k)
    if len(queries) == 0:
        return np.empty((0, k), np.int32), np.empty((0, k), np.float32)
    return search(tree, build_tree(localised(queries, origin)), k)


def search(tree: Tree, queries: Tree, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Return what `knn` does, for points that are already indexed."""
    return _search(tree, queries, k, tree.order if queries is tree else tree.order[:0])


def map_neighbourhoods(
    xyz: np.ndarray, k: int, function: Callable[[np.ndarray, np.ndarray], Any]
) -> list[Any]:
    """Return `function(rows, neighbours)` for each group of nearby points, with up to `k` as `knn` has them.

    The neighbours of all points would take many times the cloud's memory.
    """
    if len(xyz) == 0:
        return []
    tree = build_tree(localised(xyz))

    def of_group(first: int) -> Any:
        rows = tree.order[WIDTH * first : WIDTH * (first + _GROUP_LEAVES)]
        group = tree._replace(
            order=np.arange(len(rows), dtype=np.int32), leaves=tree.leaves[first : first + _GROUP_LEAVES]
        )
        return function(rows, _search(tree, group, min(k, len(xyz)), rows)[0])

    return thread_map(of_group, range(0, len(tree.leaves), _GROUP_LEAVES))


def _search(tree: Tree, queries: Tree, k: int, selves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """If the queries are among the tree's points, `selves` says which, by slot. Otherwise it is empty."""
    indices = np.empty((len(queries.order), k), np.int32)
    distances = np.empty((len(queries.order), k), np.float32)
    in_parallel(_search_leaves, len(queries.leaves), tree, queries, selves, indices, distances)
    return indices, distances


@kernel
def search_leaf(tree: Tree, queries: Tree, leaf: int, walk: Walk, nearest: np.ndarray) -> None:
    """Fill `nearest`, (k, 8), with sorted pairs of squared distance and slot for one leaf of queries."""
    points = x, y, z = leaf_points(queries, leaf)
    low, high = (smallest(x), smallest(y), smallest(z)), (largest(x), largest(y), largest(z))
    reach, widest_reach = filled(np.inf), np.float32(np.inf)
    for rank in range(len(nearest)):
        store(nearest, rank, pair(reach, 0))

    depth = 0
    enter(tree, walk, depth, root(tree), low, high)
    while depth >= 0:
        node = take_nearest(walk, depth, widest_reach)
        if node < 0:
            depth -= 1
        elif is_leaf(tree, node):
            reach = _offer_leaf(tree, node, points, reach, nearest)
            widest_reach = largest(reach)
        elif _gaps_to_node(tree, node, points) < reach:
            depth += 1
            enter(tree, walk, depth, node, low, high)


@inlined
def _gaps_to_node(tree: Tree, node: int, points: Lanes) -> Lanes:
    """Test each query on its own, or one stray among the eight would drag the rest across the cloud."""
    boxes, row = tree.boxes, 6 * (node - len(tree.leaves))
    low = smallest(load(boxes, row)), smallest(load(boxes, row + 1)), smallest(load(boxes, row + 2))
    high = largest(load(boxes, row + 3)), largest(load(boxes, row + 4)), largest(load(boxes, row + 5))
    return squared_gaps(points, points, low, high)


@inlined
def _offer_leaf(tree: Tree, leaf: int, points: Lanes, reach: Lanes, nearest: np.ndarray) -> Lanes:
    """Insert a leaf's points into the sorted lists, and return each query's new squared reach."""
    wanted = 0
    for lane in range(WIDTH):
        wanted |= int((squared_distances(points, point_at(tree, WIDTH * leaf + lane)) < reach) != 0) << lane
    wanted &= (1 << points_in(tree, leaf)) - 1
    while wanted:
        slot = WIDTH * leaf + first_lane(wanted)
        wanted &= wanted - 1
        carried = pair(squared_distances(points, point_at(tree, slot)), slot)
        for rank in range(len(nearest)):
            held = load(nearest, rank)
            store(nearest, rank, minimum(held, carried))
            carried = maximum(held, carried)
    return pair_values(load(nearest, len(nearest) - 1))


@kernel
def _search_leaves(
    first: int,
    last: int,
    tree: Tree,
    queries: Tree,
    selves: np.ndarray,
    indices: np.ndarray,
    distances: np.ndarray,
) -> None:
    k = indices.shape[1]
    walk, nearest, squared = new_walk(), np.empty((k, WIDTH)), np.empty((k, WIDTH), np.float32)
    order, query_order = tree.order, queries.order
    for leaf in range(first, last):
        search_leaf(tree, queries, leaf, walk, nearest)
        for rank in range(k):
            store(squared, rank, pair_values(load(nearest, rank)))
        for lane in range(points_in(queries, leaf)):
            row = np.uint32(query_order[WIDTH * leaf + lane])
            for rank in range(k):
                indices[row, rank] = order[pair_index(nearest[rank, lane])]
                distances[row, rank] = np.sqrt(squared[rank, lane])
            if len(selves) and indices[row, 0] != selves[WIDTH * leaf + lane]:
                _put_first(indices, row, selves[WIDTH * leaf + lane])


@inlined
def _put_first(indices: np.ndarray, row: int, own: int) -> None:
    """Make a point its own first neighbour, where a duplicate of it won the tie."""
    for rank in range(1, indices.shape[1]):
        if indices[row, rank] == own:
            indices[row, rank] = indices[row, 0]
    indices[row, 0] = own
