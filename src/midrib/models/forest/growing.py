"""Growing a forest: a tree to each bag of scenes."""

from typing import NamedTuple

import numpy as np

from midrib.errors import MidribError
from midrib.kernels.threads import thread_map
from midrib.models.forest.descent import descend
from midrib.models.forest.gains import new_tally
from midrib.models.forest.levels import Bag, split_level, survey_level
from midrib.models.forest.segments import Segments, cuts_of, segments_of
from midrib.models.forest.splits import new_search
from midrib.models.forest.trees import MOST_DEPTH, MOST_SUBJECTS, TEST_COLUMNS, Forest
from midrib.models.settings import ENTANGLED_TESTS, ForestSettings

_BAG_DRAWS = 20
_SEARCH_SAMPLE = 512  # a larger node chooses its test on so many of its segments
_USUAL = ForestSettings(name="forest")


class Growth(NamedTuple):
    trees: int = _USUAL.trees
    depth: int = _USUAL.depth
    bag_share: float = _USUAL.bag_share  # of the groups
    feature_share: float = 0.2  # of the unary features, tried at each node
    least_weight: float = 6.0  # of a child, where the mean labelled segment weighs 1
    tests: tuple[str, ...] = _USUAL.tests  # none gives a plain random forest
    entangle_from: int = _USUAL.entangle_from  # the first depth with entangled tests; the root's is 0
    conditions: int = 6  # drawn for each kind of entangled test that a node tries, each with 32 windows
    rebalance: bool = _USUAL.rebalance  # fill the leaves from all segments, not only the bag's


_DEFAULTS = Growth()


class _Truth(NamedTuple):
    """The labelled segments, with their groups numbered from 0."""

    members: np.ndarray
    labels: np.ndarray
    weights: np.ndarray
    groups: np.ndarray
    classes: int


def grow(
    unary: np.ndarray,
    edges: np.ndarray,
    measures: np.ndarray,
    labels: np.ndarray,
    groups: np.ndarray,
    class_weights: np.ndarray,
    growth: Growth = _DEFAULTS,
    *,
    sample_weights: np.ndarray | None = None,
    seed: int = 0,
) -> Forest:
    """Grow a forest on the segments of all scenes, laid end to end.

    Args:
        unary: (n, features).
        edges, measures: as `segment_pairs` gives them.
        labels: (n,) classes, or -1 for segments that serve only as neighbours.
        groups: (n,) each segment's scene or block. A bag takes whole groups.
        class_weights: (classes,) the weight of a segment of each class.
        sample_weights: (n,) a further factor for each segment.
    """
    _check_growth(growth)
    cuts = cuts_of(measures)
    segments = segments_of(unary, edges, measures, cuts)
    if not all(1 <= count <= MOST_SUBJECTS for count in (segments.unary.shape[1], len(class_weights))):
        raise MidribError(f"a forest takes from 1 to {MOST_SUBJECTS} features and as many classes")
    truth = _truth_of(len(unary), labels, groups, class_weights, sample_weights)
    generators = np.random.default_rng(seed).spawn(growth.trees)
    return _joined(thread_map(lambda random: _grow_tree(segments, cuts, truth, growth, random), generators))


def _check_growth(growth: Growth) -> None:
    rules = {
        "trees": (growth.trees >= 1, "at least 1"),
        "depth": (0 <= growth.depth <= MOST_DEPTH, f"from 0 to {MOST_DEPTH}"),
        "bag_share": (0 < growth.bag_share <= 1, "above 0 and at most 1"),
        "tests": ({*growth.tests} <= {*ENTANGLED_TESTS}, f"among {', '.join(ENTANGLED_TESTS)}"),
    }
    for name, (is_met, rule) in rules.items():
        if not is_met:
            raise MidribError(f"{name} must be {rule}, not {getattr(growth, name)!r}")


def _truth_of(
    count: int,
    labels: np.ndarray,
    groups: np.ndarray,
    class_weights: np.ndarray,
    sample_weights: np.ndarray | None,
) -> _Truth:
    classes, factors = len(class_weights), np.ones(count) if sample_weights is None else sample_weights
    if not labels.shape == groups.shape == factors.shape == (count,):
        raise MidribError(f"each of the {count} segments needs one label, one group and one weight")
    if not -1 <= labels.min(initial=0) <= labels.max(initial=0) < classes:
        raise MidribError(f"labels must be from -1 to {classes - 1}, not {labels.min()} to {labels.max()}")
    weights = np.r_[class_weights, 0][labels] * factors
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise MidribError("weights must be finite and not negative")
    members = np.flatnonzero(weights)
    if len(members) == 0:
        raise MidribError("no segment has both a label and a weight, so there is nothing to learn from")
    weights = (weights[members] / weights[members].mean()).astype(np.float32)
    numbers = np.unique(groups[members], return_inverse=True)[1]
    return _Truth(members.astype(np.uint32), labels[members].astype(np.uint32), weights, numbers, classes)


def _draw_bag(truth: _Truth, share: float, random: np.random.Generator) -> Bag:
    """Take whole groups: the draw that has the most classes, of a few."""
    occurs = np.zeros((truth.groups.max() + 1, truth.classes), bool)
    occurs[truth.groups, truth.labels] = True
    draws = [random.permutation(len(occurs)) < max(round(share * len(occurs)), 1) for _ in range(_BAG_DRAWS)]
    chosen = max(draws, key=lambda taken: occurs[taken].any(axis=0).sum())
    places = random.permutation(np.flatnonzero(chosen[truth.groups]))
    return Bag(truth.members[places], truth.labels[places], truth.weights[places])


def _grow_tree(
    segments: Segments, cuts: np.ndarray, truth: _Truth, growth: Growth, random: np.random.Generator
) -> Forest:
    bag, (count, features) = _draw_bag(truth, growth.bag_share, random), segments.unary.shape
    sample, tried = min(len(bag.members), _SEARCH_SAMPLE), max(round(growth.feature_share * features), 1)
    seed = int(random.integers(1 << 63))
    search = new_search(seed, sample, features, tried, growth.conditions, growth.least_weight)
    tally, tree = new_tally(sample, truth.classes), _bare_tree(2 * len(bag.members), cuts)
    kinds = np.flatnonzero([name in growth.tests for name in ENTANGLED_TESTS])

    # Segments outside the bag descend too: they are neighbours, and they refill the leaves.
    at, first, last = np.zeros(count, np.int32), 0, 1
    for depth in range(growth.depth):
        starts, order = survey_level(tree, first, last, bag, at, truth.classes)
        allowed = kinds if depth >= growth.entangle_from else kinds[:0]
        nodes = split_level(tree, first, last, starts, order, bag, segments, at, allowed, search, tally)
        if nodes == last:
            break
        first, last = last, nodes
        descend(tree, segments, at, 1)

    children = tree.children[:last].copy()
    rows = np.count_nonzero(children < 0)
    children[children < 0] = ~np.arange(rows)
    voters = truth if growth.rebalance else bag
    cells = (~children[at[voters.members]]).astype(np.int64) * truth.classes + voters.labels
    totals = np.bincount(cells, voters.weights, rows * truth.classes).reshape(rows, -1)
    leaves = (totals / totals.sum(axis=1, keepdims=True)).astype(np.float32)
    tests, thresholds, marks = (array[:last].copy() for array in (tree.tests, tree.thresholds, tree.marks))
    return Forest(tree.roots, children, tests, thresholds, marks, leaves, cuts)


def _bare_tree(capacity: int, cuts: np.ndarray) -> Forest:
    return Forest(
        roots=np.zeros(1, np.int32),
        children=np.full(capacity, -1, np.int32),
        tests=np.zeros((capacity, TEST_COLUMNS), np.int16),
        thresholds=np.zeros(capacity, np.float32),
        marks=np.zeros((capacity, 2), np.int64),
        leaves=np.zeros((0, 0), np.float32),
        cuts=cuts,
    )


def _joined(trees: list[Forest]) -> Forest:
    nodes = rows = 0
    for tree in trees:
        tree.roots[:] += nodes
        tree.children[:] += np.where(tree.children < 0, -rows, nodes)
        nodes, rows = nodes + len(tree.children), rows + len(tree.leaves)
    *arrays, cuts = zip(*trees, strict=True)
    return Forest._make([*map(np.concatenate, arrays), cuts[0]])
