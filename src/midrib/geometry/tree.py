"""The search tree behind every kernel: a balanced kd-tree, eight children to a node, eight points to a leaf.

Boxes and points are stored coordinate by coordinate, so that one vector operation tests a whole node.
Ids below the number of leaves are leaves; the rest are nodes, and the last is the root.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from midrib.kernels.jit import inlined, kernel
from midrib.kernels.lanes import (
    WIDTH,
    Lanes,
    first_lane,
    largest,
    load,
    maximum,
    smallest,
    store,
    with_lane,
)
from midrib.kernels.threads import in_parallel
from midrib.kernels.vectors import Point, dot, minus

MAX_DEPTH = 12
_SUBTREE_POINTS = 1 << 15  # few enough to stay in a core's cache until they are in leaves
_LEAST_NORMAL = np.finfo(np.float32).tiny  # anything less is zero, if a library has set the processor so
_AXIS_SAMPLE = 32


class Tree(NamedTuple):
    order: np.ndarray  # (n,) the input row of each point; a point's place here is its slot
    leaves: np.ndarray  # (leaves, 3, 8), the last padded with copies of its last point
    boxes: np.ndarray  # (nodes, 6, 8) the children's low and high corners; missing children are inside out
    first_child: np.ndarray  # (nodes,)


class Walk(NamedTuple):
    """The state of a nearest-first walk down the tree, with a row per depth."""

    gaps: np.ndarray  # squared distances to the children not yet visited
    first_child: np.ndarray


def build_tree(points: np.ndarray) -> Tree:
    """Index at least one float32 point."""
    rows = np.empty((len(points), 4), np.float32)
    _number_rows(points, rows)
    span = max(WIDTH, 1 << (len(rows) - 1).bit_length())
    while span > _SUBTREE_POINTS:
        in_parallel(_halve_spans, -(-len(rows) // span), rows, span, span // 2, grain=1)
        span //= 2
    in_parallel(_halve_spans, -(-len(rows) // span), rows, span, WIDTH, grain=1)

    counts = [-(-len(rows) // WIDTH)]
    while len(counts) < 3 or counts[-1] > 1:
        counts.append(-(-counts[-1] // WIDTH))
    starts = np.cumsum([0, *counts])
    first_child = np.concatenate([np.arange(a, b, WIDTH) for a, b in pairwise(starts[:-1])])
    tree = Tree(
        order=rows.view(np.int32)[:, 3].copy(),
        leaves=np.empty((counts[0], 3, WIDTH), np.float32),
        boxes=np.empty((len(first_child), 6, WIDTH), np.float32),
        first_child=first_child,
    )
    _fill(tree, rows, np.repeat(starts[1:-1], counts[1:]))
    return tree


@kernel
def new_walk() -> Walk:
    return Walk(np.empty((MAX_DEPTH, WIDTH), np.float32), np.empty(MAX_DEPTH, np.int64))


@inlined
def root(tree: Tree) -> int:
    return len(tree.leaves) + len(tree.boxes) - 1


@inlined
def is_leaf(tree: Tree, node: int) -> bool:
    return node < len(tree.leaves)


@inlined
def leaf_points(tree: Tree, leaf: int) -> tuple[Lanes, Lanes, Lanes]:
    return load(tree.leaves, 3 * leaf), load(tree.leaves, 3 * leaf + 1), load(tree.leaves, 3 * leaf + 2)


@inlined
def point_at(tree: Tree, slot: int) -> Point:
    leaf, lane = np.uint64(slot >> 3), np.uint64(slot & 7)
    return tree.leaves[leaf, 0, lane], tree.leaves[leaf, 1, lane], tree.leaves[leaf, 2, lane]


@inlined
def points_in(tree: Tree, leaf: int) -> int:
    return min(WIDTH, len(tree.order) - WIDTH * leaf)


@inlined
def squared_distances(points: tuple[Lanes, Lanes, Lanes], to: Point) -> Lanes:
    offsets = minus(points, to)
    return dot(offsets, offsets)


@inlined
def squared_gaps(low: Lanes, high: Lanes, other_low: Point, other_high: Point) -> Lanes:
    """Return the squared distances between eight boxes and one other. A point is a box too."""
    gaps = (
        maximum(maximum(low[0] - other_high[0], other_low[0] - high[0]), 0),
        maximum(maximum(low[1] - other_high[1], other_low[1] - high[1]), 0),
        maximum(maximum(low[2] - other_high[2], other_low[2] - high[2]), 0),
    )
    return dot(gaps, gaps)


@inlined
def child_gaps(tree: Tree, node: int, low: Point, high: Point) -> Lanes:
    boxes, row = tree.boxes, 6 * (node - len(tree.leaves))
    lows = load(boxes, row), load(boxes, row + 1), load(boxes, row + 2)
    highs = load(boxes, row + 3), load(boxes, row + 4), load(boxes, row + 5)
    return squared_gaps(lows, highs, low, high)


@inlined
def first_child_of(tree: Tree, node: int) -> int:
    return tree.first_child[np.uint64(node - len(tree.leaves))]


@inlined
def leaves_under(tree: Tree, node: int) -> range:
    """Return the children of a node at the lowest level, which is never the root's."""
    first = first_child_of(tree, node)
    return range(first, min(first + WIDTH, len(tree.leaves)))


@inlined
def enter(tree: Tree, walk: Walk, depth: int, node: int, low: Point, high: Point) -> None:
    """Queue a node's children at `depth`, by their distance from a box."""
    store(walk.gaps, depth, child_gaps(tree, node, low, high))
    walk.first_child[np.uint64(depth)] = first_child_of(tree, node)


@inlined
def take_nearest(walk: Walk, depth: int, squared_reach: float) -> int:
    """Return the nearest child still queued at `depth`, or -1 if none is within reach."""
    gaps = load(walk.gaps, depth)
    if not gaps < squared_reach:
        return -1
    lane = first_lane(gaps == smallest(gaps))
    store(walk.gaps, depth, with_lane(gaps, lane, np.inf))
    return walk.first_child[np.uint64(depth)] + lane


@kernel
def _number_rows(points: np.ndarray, rows: np.ndarray) -> None:
    numbers = rows.view(np.int32)
    for i in range(len(points)):
        rows[i, 0], rows[i, 1], rows[i, 2], numbers[i, 3] = points[i, 0], points[i, 1], points[i, 2], i


@kernel
def _halve_spans(first: int, last: int, rows: np.ndarray, span: int, final_span: int) -> None:
    """Split aligned runs of `span` rows across their widest axis, until runs of `final_span` are left."""
    words = rows.view(np.int64)
    for run in range(first, last):
        end, size = min((run + 1) * span, len(rows)), span
        while size > final_span:
            for start in range(run * span, end - size // 2, size):
                stop = min(start + size, end)
                _select(rows, words, start, stop, start + size // 2, _widest_axis(rows, start, stop))
            size //= 2


@inlined
def _widest_axis(rows: np.ndarray, start: int, stop: int) -> int:
    x0 = y0 = z0 = np.float32(np.inf)
    x1 = y1 = z1 = np.float32(-np.inf)
    for row in range(start, stop, max(1, (stop - start) // _AXIS_SAMPLE)):
        i = np.uint64(row)
        x0, y0, z0 = min(x0, rows[i, 0]), min(y0, rows[i, 1]), min(z0, rows[i, 2])
        x1, y1, z1 = max(x1, rows[i, 0]), max(y1, rows[i, 1]), max(z1, rows[i, 2])
    return 2 if z1 - z0 > max(x1 - x0, y1 - y0) else int(y1 - y0 > x1 - x0)


@inlined
def _select(rows: np.ndarray, words: np.ndarray, start: int, stop: int, middle: int, axis: int) -> None:
    """Reorder rows so that none before `middle` is greater along `axis` than any after."""
    while start < middle < stop:
        third = (stop - start) // 3
        a, b, c = rows[start + third // 2, axis], rows[start + third + third // 2, axis], rows[stop - 1, axis]
        pivot = max(min(a, b), min(max(a, b), c))
        split = _move_forward(rows, words, start, stop, axis, pivot)
        if split == start:
            # The pivot is the least value: gather its copies, which are in order wherever they are cut.
            above = max(np.nextafter(pivot, np.float32(np.inf)), pivot + _LEAST_NORMAL)
            start = _move_forward(rows, words, start, stop, axis, above)
        elif split <= middle:
            start = split
        else:
            stop = split


@inlined
def _move_forward(rows: np.ndarray, words: np.ndarray, start: int, stop: int, axis: int, below: float) -> int:
    """Move the rows under a value to the front, without a branch, and return where they end."""
    split = np.uint64(start)
    for i in range(np.uint64(start), np.uint64(stop)):
        is_below = rows[i, np.uint64(axis)] < below
        front, back = words[i, 0], words[i, 1]
        words[i, 0], words[i, 1] = words[split, 0], words[split, 1]
        words[split, 0], words[split, 1] = front, back
        split += np.uint64(is_below)
    return int(np.int64(split))


@kernel
def _fill(tree: Tree, rows: np.ndarray, level_end: np.ndarray) -> None:
    leaves, boxes, first_child = tree.leaves, tree.boxes, tree.first_child
    for slot in range(WIDTH * len(leaves)):
        for axis in range(3):
            leaves[slot >> 3, axis, slot & 7] = rows[min(slot, len(rows) - 1), axis]
    for node in range(len(boxes)):
        for lane in range(WIDTH):
            child = first_child[node] + lane
            for axis in range(3):
                if child >= level_end[node]:
                    low, high = np.inf, -np.inf
                elif child < len(leaves):
                    values = load(leaves, 3 * child + axis)
                    low, high = smallest(values), largest(values)
                else:
                    row = 6 * (child - len(leaves)) + axis
                    low, high = smallest(load(boxes, row)), largest(load(boxes, row + 3))
                boxes[node, axis, lane], boxes[node, axis + 3, lane] = low, high
