"""Choosing a node's test: the best of many drawn at random."""

from typing import NamedTuple

import numpy as np

from midrib.kernels.jit import inlined
from midrib.models.forest.descent import depth_of, favourite, first_turns, holds, mark_read_by
from midrib.models.forest.gains import COLUMNS, Tally, best_column
from midrib.models.forest.segments import Segments, within
from midrib.models.forest.trees import (
    ANGLE_WINDOW,
    BINS,
    COMMON_ANCESTOR,
    EXISTING_SEGMENT,
    EXTENT,
    INVERSE_TOP_N,
    KIND,
    NODE_DESCENDANT,
    RANKS,
    SUBJECT,
    TRAIL,
    UNARY,
    Forest,
)
from midrib.partition.pairs import MOST_PAIRS, PAIR_MEASURES

_PLANE, _INVERSE_PLANE, _VERTICAL, _HORIZONTAL, _TILT = range(len(PAIR_MEASURES))
_DEEPEST_ANCESTOR = 8
_OPEN_WINDOWS = 4  # one in so many lets every candidate through


class Search(NamedTuple):
    """A tree's settings and scratch space."""

    random: np.ndarray  # (1,) uint64 state
    features: np.ndarray  # their numbers, in any order
    tried_features: int
    conditions: int
    least_weight: float
    thresholds: np.ndarray  # (COLUMNS,)
    windows: np.ndarray  # (COLUMNS, 4)
    survivors: np.ndarray  # (members, COLUMNS) the bits of the candidates within each column's windows
    marks: np.ndarray  # (members, MOST_PAIRS) those of the candidates' nodes


def new_search(
    seed: int, members: int, features: int, tried: int, conditions: int, least_weight: float
) -> Search:
    return Search(
        np.array([seed], np.uint64),
        np.arange(features),
        int(tried),
        int(conditions),
        float(least_weight),
        np.empty(COLUMNS, np.float32),
        np.empty((COLUMNS, 4), np.int16),
        np.empty((members, COLUMNS), np.uint32),
        np.empty((members, MOST_PAIRS), np.int64),
    )


@inlined
def draw(search: Search, count: int) -> int:
    """Return a number below `count`, from a linear congruential generator with Knuth's constants."""
    search.random[0] = search.random[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return int(np.int64(search.random[0] >> np.uint64(33))) * count >> 31


@inlined
def try_unary(
    tree: Forest, node: int, unary: np.ndarray, search: Search, tally: Tally, size: int, classes: int
) -> float:
    """Give the node its best unary test, and return the gain. Try further features while there is none."""
    features, thresholds, passed, best = search.features, search.thresholds, tally.passed, 0.0
    for tried in range(len(features)):
        if tried >= search.tried_features and best > 0:
            break
        chosen = tried + draw(search, len(features) - tried)
        feature = features[chosen]
        features[chosen], features[tried] = features[tried], feature
        # Between two members, thresholds follow the feature's distribution and leave a margin.
        previous = unary[tally.members[draw(search, size)], feature]
        for column in range(len(thresholds)):
            value = unary[tally.members[draw(search, size)], feature]
            thresholds[column], previous = previous / 2 + value / 2, value
        for member in range(size):
            value, label, weight = (
                unary[tally.members[member], feature],
                tally.labels[member],
                tally.weights[member],
            )
            for column in range(len(thresholds)):
                passed[label, column] += weight if value > thresholds[column] else np.float32(0)
        gain, column = best_column(tally, classes, search.least_weight)
        if gain > best:
            best, tree.thresholds[node] = gain, thresholds[column]
            tree.tests[node, KIND], tree.tests[node, SUBJECT] = UNARY, feature
    return best


@inlined
def try_entangled(
    tree: Forest,
    node: int,
    kind: int,
    segments: Segments,
    at: np.ndarray,
    search: Search,
    tally: Tally,
    size: int,
    classes: int,
    best: float,
) -> float:
    """Give the node a test of this kind if one beats the `best` gain so far, and return the best."""
    survivors, marks, passed, trail = search.survivors, search.marks, tally.passed, tree.marks[node, TRAIL]
    _draw_windows(search, kind == INVERSE_TOP_N)
    for member in range(size):
        segment = tally.members[member]
        for column in range(COLUMNS):
            angles = within(segments.below, segment, search.windows[column, 0], search.windows[column, 1])
            distances = within(segments.below, segment, search.windows[column, 2], search.windows[column, 3])
            survivors[member, column] = angles & distances
        for rank in range(MOST_PAIRS):
            other = np.uint32(at[np.uint32(segments.candidates[segment, rank])])
            marks[member, rank] = tree.marks[other, mark_read_by(kind)]

    for _ in range(1 if kind == EXISTING_SEGMENT else search.conditions):
        member = draw(search, size)
        example = marks[member, draw(search, _pairs_of(segments, tally.members[member]))]
        subject, extent = _draw_condition(search, kind, trail, example)
        for member in range(size):
            meeting = 0
            for rank in range(marks.shape[1]):
                meeting |= int(holds(kind, subject, extent, trail, marks[member, rank])) << rank
            bits, label, weight = np.uint32(meeting), tally.labels[member], tally.weights[member]
            for column in range(passed.shape[1]):
                passed[label, column] += (
                    weight if np.uint32(survivors[member, column] & bits) else np.float32(0)
                )
        gain, column = best_column(tally, classes, search.least_weight)
        if gain > best:
            best = gain
            tree.tests[node, KIND], tree.tests[node, SUBJECT], tree.tests[node, EXTENT] = (
                kind,
                subject,
                extent,
            )
            for border in range(4):
                tree.tests[node, ANGLE_WINDOW + border] = search.windows[column, border]
    return best


@inlined
def _pairs_of(segments: Segments, segment: int) -> int:
    count = 0
    while segments.below[segment, BINS] >> count:
        count += 1
    return count


@inlined
def _draw_windows(search: Search, inverse: bool) -> None:
    for column in range(COLUMNS):
        angle = _VERTICAL if draw(search, 2) else _HORIZONTAL
        measures = (_TILT, _INVERSE_PLANE) if inverse else (angle, _PLANE)
        for window in range(2):
            origin = (BINS + 1) * measures[window]
            low, high = 0, BINS
            if draw(search, _OPEN_WINDOWS):
                centre, reach = draw(search, BINS), 1 + draw(search, BINS // 2)
                low, high = max(centre - draw(search, reach), 0), min(centre + 1 + draw(search, reach), BINS)
            search.windows[column, 2 * window] = origin + low
            search.windows[column, 2 * window + 1] = origin + high


@inlined
def _draw_condition(search: Search, kind: int, trail: int, example: int) -> tuple[int, int]:
    """Return a subject and extent. Classes and nodes come from an `example` of a candidate's mark."""
    if kind == COMMON_ANCESTOR:
        return 0, draw(search, depth_of(trail))
    if kind == NODE_DESCENDANT:
        depth = 1 + draw(search, min(depth_of(example), _DEEPEST_ANCESTOR))
        return first_turns(example, depth), depth
    ranks = 1 + draw(search, RANKS)
    return max(favourite(example, draw(search, ranks)), 0), ranks
