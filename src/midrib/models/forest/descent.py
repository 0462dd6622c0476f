"""Sending segments down the trees. All go one level at a time, as each reads where its neighbours are."""

import numpy as np

from midrib.errors import MidribError
from midrib.kernels.jit import inlined, kernel
from midrib.kernels.lanes import first_lane
from midrib.kernels.threads import in_parallel, thread_map
from midrib.models.forest.segments import Segments, segments_of, within
from midrib.models.forest.trees import (
    ANGLE_WINDOW,
    CLASS_BITS,
    COMMON_ANCESTOR,
    DEPTH_BITS,
    DISTANCE_WINDOW,
    EXISTING_SEGMENT,
    EXTENT,
    FAVOURITES,
    KIND,
    MOST_DEPTH,
    MOST_SUBJECTS,
    NODE_DESCENDANT,
    RANKS,
    SUBJECT,
    TRAIL,
    UNARY,
    Forest,
)


def probabilities(forest: Forest, unary: np.ndarray, edges: np.ndarray, measures: np.ndarray) -> np.ndarray:
    """Return each segment's float32 class probabilities, the mean over the trees."""
    segments = segments_of(unary, edges, measures, forest.cuts)
    places = np.repeat(forest.roots[:, None], len(unary), axis=1)
    if not all(thread_map(lambda at: descend(forest, segments, at, MOST_DEPTH), list(places))):
        raise MidribError(f"the forest was grown on more than {segments.unary.shape[1]} features a segment")
    sums = np.zeros((len(unary), forest.leaves.shape[1]), np.float32)
    in_parallel(_add_leaves, len(unary), forest.children, forest.leaves, places, sums)
    return sums / np.float32(len(places))


@kernel
def descend(forest: Forest, segments: Segments, at: np.ndarray, levels: int) -> bool:
    """Move each segment's node, `at`, down by up to `levels`. Return False if a feature is missing."""
    children, tests, unary = forest.children, forest.tests, segments.unary
    moving, reached, count = np.empty(len(at), np.uint32), np.empty(len(at), np.int32), 0
    for segment in range(len(at)):
        moving[count] = segment
        count += children[at[segment]] >= 0
    for _ in range(levels):
        for place in range(count):
            segment = moving[place]
            node = np.uint32(at[segment])
            if tests[node, KIND] != UNARY:
                passed = _has_witness(forest, segments, at, segment, node)
            elif tests[node, SUBJECT] < unary.shape[1]:
                passed = unary[segment, np.uint16(tests[node, SUBJECT])] > forest.thresholds[node]
            else:
                return False
            reached[place] = children[node] + passed
        moved, count = count, 0
        for place in range(moved):
            at[moving[place]], moving[count] = reached[place], moving[place]
            count += children[np.uint32(reached[place])] >= 0
    return True


@inlined
def mark_read_by(kind: int) -> int:
    return TRAIL if kind >= NODE_DESCENDANT else FAVOURITES


@inlined
def depth_of(trail: int) -> int:
    return trail & ((1 << DEPTH_BITS) - 1)


@inlined
def first_turns(trail: int, count: int) -> int:
    return (trail >> DEPTH_BITS) & ((1 << count) - 1)


@inlined
def favourite(favourites: int, rank: int) -> int:
    """Return the class of a rank, or -1 if the node holds fewer."""
    return ((favourites >> (CLASS_BITS * rank)) & MOST_SUBJECTS) - 1


@inlined
def holds(kind: int, subject: int, extent: int, own_trail: int, mark: int) -> bool:
    """Tell whether a candidate at a node with this mark meets an entangled test's condition."""
    if kind == EXISTING_SEGMENT:
        return True
    if kind == NODE_DESCENDANT:
        return (depth_of(mark) >= extent) & (first_turns(mark, extent) == subject)
    if kind == COMMON_ANCESTOR:
        return first_turns(own_trail ^ mark, max(min(depth_of(own_trail), depth_of(mark)) - extent, 0)) == 0
    found = False
    for rank in range(RANKS):
        found |= (rank < extent) & (favourite(mark, rank) == subject)
    return found


@inlined
def _has_witness(forest: Forest, segments: Segments, at: np.ndarray, segment: int, node: int) -> bool:
    tests, marks, below = forest.tests, forest.marks, segments.below
    kind, subject, extent = tests[node, KIND], tests[node, SUBJECT], tests[node, EXTENT]
    survivors = np.int64(
        within(below, segment, tests[node, ANGLE_WINDOW], tests[node, ANGLE_WINDOW + 1])
        & within(below, segment, tests[node, DISTANCE_WINDOW], tests[node, DISTANCE_WINDOW + 1])
    )
    while survivors:
        other = np.uint32(at[np.uint32(segments.candidates[segment, first_lane(survivors)])])
        if holds(kind, subject, extent, marks[node, TRAIL], marks[other, mark_read_by(kind)]):
            return True
        survivors &= survivors - 1
    return False


@kernel
def _add_leaves(
    first: int, last: int, children: np.ndarray, leaves: np.ndarray, places: np.ndarray, sums: np.ndarray
) -> None:
    for tree in range(len(places)):
        for segment in range(first, last):
            row = ~children[places[tree, segment]]
            for label in range(leaves.shape[1]):
                sums[segment, label] += leaves[row, label]
