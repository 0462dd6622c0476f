"""Growing a tree by one level."""

from typing import NamedTuple

import numpy as np

from midrib.kernels.jit import inlined, kernel
from midrib.models.forest.descent import depth_of
from midrib.models.forest.gains import Tally
from midrib.models.forest.segments import Segments
from midrib.models.forest.splits import Search, draw, try_entangled, try_unary
from midrib.models.forest.trees import CLASS_BITS, DEPTH_BITS, FAVOURITES, RANKS, TRAIL, Forest


class Bag(NamedTuple):
    """The labelled segments that one tree learns from, in random order."""

    members: np.ndarray
    labels: np.ndarray
    weights: np.ndarray


@kernel
def survey_level(
    tree: Forest, first: int, last: int, bag: Bag, at: np.ndarray, classes: int
) -> tuple[np.ndarray, np.ndarray]:
    """Mark the favourite classes of the nodes from `first` to `last`, and sort the bag by node.

    Return where each node's run starts, and the runs: places in the bag, still in random order.
    """
    starts, order = np.zeros(last - first + 2, np.int64), np.empty(len(bag.members), np.uint32)
    totals = np.zeros((last - first, classes))
    for place in range(len(bag.members)):
        row = at[bag.members[place]] - first
        if row >= 0:
            starts[row + 2] += 1
            totals[row, bag.labels[place]] += bag.weights[place]
    for row in range(last - first):
        starts[row + 2] += starts[row + 1]
        for rank in range(RANKS):
            heaviest = 0
            for label in range(classes):
                heaviest = label if totals[row, label] > totals[row, heaviest] else heaviest
            if totals[row, heaviest] > 0:
                tree.marks[first + row, FAVOURITES] |= (heaviest + 1) << (CLASS_BITS * rank)
                totals[row, heaviest] = 0
    for place in range(len(bag.members)):
        row = at[bag.members[place]] - first
        if row >= 0:
            order[starts[row + 1]] = place
            starts[row + 1] += 1
    return starts, order


@kernel
def split_level(
    tree: Forest,
    first: int,
    last: int,
    starts: np.ndarray,
    order: np.ndarray,
    bag: Bag,
    segments: Segments,
    at: np.ndarray,
    kinds: np.ndarray,
    search: Search,
    tally: Tally,
) -> int:
    """Split the nodes from `first` to `last` that gain by it, and return the new number of nodes."""
    nodes, numbers = last, np.empty(len(tally.totals), np.int64)
    for node in range(first, last):
        start = starts[node - first]
        size = min(starts[node - first + 1] - start, len(tally.members))
        classes, weight = _fill_tally(tally, bag, order, start, size, numbers)
        if classes < 2 or weight < 2 * search.least_weight:
            continue
        gain = try_unary(tree, node, segments.unary, search, tally, size, classes)
        for kind in kinds:
            if gain == 0 or draw(search, 2):
                gain = try_entangled(tree, node, kind, segments, at, search, tally, size, classes, gain)
        if gain > 0:
            trail = tree.marks[node, TRAIL]
            tree.children[node] = nodes
            tree.marks[nodes, TRAIL] = trail + 1
            tree.marks[nodes + 1, TRAIL] = trail + 1 + (1 << (DEPTH_BITS + depth_of(trail)))
            nodes += 2
    return nodes


@inlined
def _fill_tally(
    tally: Tally, bag: Bag, order: np.ndarray, start: int, size: int, numbers: np.ndarray
) -> tuple[int, float]:
    """Take in `size` of a node's segments. Return how many classes they have, and their weight."""
    classes, weight = 0, 0.0
    for label in range(len(numbers)):
        numbers[label], tally.totals[label] = -1, 0
    for member in range(size):
        place = order[start + member]
        label = bag.labels[place]
        if numbers[label] < 0:
            numbers[label], classes = classes, classes + 1
        tally.members[member], tally.labels[member] = bag.members[place], numbers[label]
        tally.weights[member] = bag.weights[place]
        tally.totals[numbers[label]] += bag.weights[place]
        weight += bag.weights[place]
    return classes, weight
