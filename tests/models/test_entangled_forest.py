import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

from midrib.errors import MidribError
from midrib.kernels import threads
from midrib.models.forest.descent import probabilities
from midrib.models.forest.growing import Growth, grow
from midrib.models.forest.trees import (
    ANGLE_WINDOW,
    EXTENT,
    KIND,
    SUBJECT,
    UNARY,
    check,
    uses_by_depth,
)
from midrib.models.settings import ENTANGLED_TESTS
from midrib.partition.pairs import MOST_PAIRS, PAIR_MEASURES

PLANE, INVERSE_PLANE = PAIR_MEASURES.index("plane_distance"), PAIR_MEASURES.index("inverse_plane_distance")
NO_PAIRS = np.empty((0, 2), np.int32), np.empty((0, len(PAIR_MEASURES)), np.float32)


def blobs(seed, count=1500):
    random = np.random.default_rng(seed)
    labels = random.choice(3, count, p=[0.6, 0.3, 0.1])
    return (random.normal(size=(count, 6)) + 1.8 * np.eye(3, 6)[labels]).astype(np.float32), labels


def plain_forest(unary, labels, class_weights=(1, 1, 1), sample_weights=None, **growth):
    groups, growth = np.arange(len(labels)), Growth(**{"trees": 3, "tests": ()} | growth)
    return grow(
        unary, *NO_PAIRS, labels, groups, np.array(class_weights), growth, sample_weights=sample_weights
    )


def crowd(seed, count=400):
    """Segments with random pairs, whose class follows their first candidate's features."""
    random, (unary, labels) = np.random.default_rng(seed), blobs(seed, count)
    edges = np.c_[random.integers(count, size=3 * count), np.repeat(np.arange(count), 3)]
    return (unary, edges, random.normal(size=(3 * count, len(PAIR_MEASURES)))), labels[edges[::3, 0]]


@pytest.fixture(scope="module")
def forest():
    inputs, labels = crowd(0)
    return grow(
        *inputs, labels, np.arange(400) // 20, np.ones(3), Growth(trees=4, bag_share=0.5, entangle_from=2)
    )


def riddle(landmarks, yes, no):
    """Return a scene in which the segments of classes 0 and 1 differ only in their one candidate.

    There is one feature. It is 0 for those segments, and counts from 1 through the `landmarks`: a class and a
    number of segments each, which shape the first levels. A candidate is a feature and its pair measures.
    """
    unary, labels, edges, measures = [], [], [], []
    for feature, (label, count) in enumerate(landmarks, 1):
        unary += [feature] * count
        labels += [label] * count
    for label, candidates in enumerate([no, yes]):
        for candidate in candidates * 10:
            unary.append(0)
            labels.append(label)
            if candidate:
                edges.append((len(unary), len(unary) - 1))
                measures.append([candidate[1].get(column, 0) for column in range(len(PAIR_MEASURES))])
                unary.append(candidate[0])
                labels.append(-1)
    return (np.array(unary)[:, None], np.array(edges), np.array(measures)), np.array(labels)


# These grow the tree ((0, 1), (2, 3)), with one class in the leaves 1 and 3.
TWO_LEVELS = [(2, 120), (3, 160), (2, 30)]
# These grow (((0, 1), (2, 3)), 4). Leaf 4 is so shallow that it is one step from meeting any other.
THREE_LEVELS = [(2, 120), (3, 120), (4, 40), (5, 320)]
AHEAD, BEHIND = {PLANE: 1}, {PLANE: -1}
FACED, BACKED = {INVERSE_PLANE: 1}, {INVERSE_PLANE: -1}
RIDDLES = {
    "existing_segment": (2, TWO_LEVELS, [(1, AHEAD), (2, AHEAD)], [(1, BEHIND), (2, BEHIND)]),
    "top_n": (2, TWO_LEVELS, [(1, AHEAD), (3, AHEAD)], [(1, BEHIND), (2, AHEAD)]),
    "inverse_top_n": (2, TWO_LEVELS, [(1, FACED), (3, FACED)], [(1, BACKED), (2, FACED)]),
    "node_descendant": (2, TWO_LEVELS, [(2, {}), (3, {})], [(1, {}), None]),
    "common_ancestor": (3, THREE_LEVELS, [(1, {}), (4, {})], [(2, {}), None]),
}


@pytest.mark.parametrize("test", ENTANGLED_TESTS)
def test_each_entangled_test_solves_a_scene_that_the_others_cannot(test):
    levels, *scene = RIDDLES[test]
    inputs, labels = riddle(*scene)
    asked = np.flatnonzero((labels == 0) | (labels == 1))

    def solved_by(tests):
        growth = Growth(trees=1, depth=levels + 1, tests=tests, entangle_from=levels, conditions=64)
        arguments = *inputs, labels, np.zeros_like(labels), np.ones(6), growth
        forests = (grow(*arguments, seed=seed) for seed in range(8))
        return sum((probabilities(each, *inputs)[asked, labels[asked]] == 1).all() for each in forests)

    assert solved_by((test,)) >= 4
    assert solved_by(tuple({*ENTANGLED_TESTS} - {test})) == 0


def test_context_carries_over_to_unseen_scenes():
    def followers(seed):
        """Every other segment is featureless, and has the class of the one before it."""
        unary, labels = blobs(seed)
        edges = np.arange(len(labels)).reshape(-1, 2)
        unary[1::2], labels[1::2] = 9, labels[::2]
        return (unary, edges, np.zeros((len(edges), len(PAIR_MEASURES)))), labels

    (inputs, labels), (unseen, truth) = followers(0), followers(1)

    def accuracy(tests):
        growth = Growth(trees=8, tests=tests, entangle_from=2)
        forest = grow(*inputs, labels, np.arange(len(labels)) // 2, np.ones(3), growth)
        return np.mean(probabilities(forest, *unseen).argmax(axis=1)[1::2] == truth[1::2])

    assert accuracy(ENTANGLED_TESTS) > accuracy(()) + 0.1


def test_without_entanglement_it_agrees_with_scikit_learn():
    (unary, labels), (unseen, truth), weights = blobs(0), blobs(1), [1, 2, 4]
    forest = plain_forest(unary, labels, weights, trees=40, feature_share=1 / 3, least_weight=2)
    ours = probabilities(forest, unseen, *NO_PAIRS)
    peer = RandomForestClassifier(
        40, min_samples_leaf=3, class_weight=dict(enumerate(weights)), random_state=0
    )
    theirs = peer.fit(unary, labels).predict_proba(unseen)
    assert np.abs(ours - theirs).mean() < 0.05
    assert np.mean(ours.argmax(axis=1) == truth) > np.mean(theirs.argmax(axis=1) == truth) - 0.015


def test_a_seed_gives_one_forest_on_any_number_of_threads(monkeypatch):
    inputs, labels = crowd(0)

    def outcome(seed, count):
        monkeypatch.setattr(threads, "_limit", count)
        forest = grow(*inputs, labels, np.arange(400) // 20, np.ones(3), Growth(trees=6), seed=seed)
        return [array.tobytes() for array in (*forest, probabilities(forest, *inputs))]

    assert outcome(0, 1) == outcome(0, 4) != outcome(1, 4)


def test_the_order_of_segments_does_not_matter(forest):
    (unary, edges, measures), _ = crowd(1)
    backwards = probabilities(forest, unary[::-1], len(unary) - 1 - edges[::-1], measures[::-1])
    np.testing.assert_array_equal(backwards[::-1], probabilities(forest, unary, edges, measures))


def test_leaves_hold_the_weighted_shares_of_all_labelled_segments():
    unary, labels = np.zeros((5, 1)), np.array([0, 0, 0, 1, -1])
    arguments = unary, labels, [1, 2, 1], np.array([1, 1, 2, 3, 9])
    rebalanced = plain_forest(*arguments, trees=1, bag_share=0.25)
    np.testing.assert_allclose(rebalanced.leaves, [[0.4, 0.6, 0]])
    assert plain_forest(*arguments, trees=1, bag_share=0.25, rebalance=False).leaves.max() == 1


def test_bags_are_redrawn_for_a_rare_class():
    labels = np.r_[np.zeros(9, int), 1]
    forest = plain_forest(np.zeros((10, 1)), labels, trees=20, bag_share=0.5, rebalance=False)
    assert (forest.leaves[:, 1] > 0).all()


def test_uses_are_counted_by_depth(forest):
    uses = uses_by_depth(forest, 6)
    assert uses.sum() == np.count_nonzero(forest.children >= 0)
    assert uses[:2, :6].sum(axis=1).tolist() == [4, 8] and not uses[:2, 6:].any()
    assert uses[:, 6:].any(axis=0).all()
    unary, labels = blobs(0)
    stumps = plain_forest(np.c_[np.zeros(len(labels)), unary[:, 0]], labels, depth=1)
    assert uses_by_depth(stumps, 2).tolist() == [[0, 3, 0, 0, 0, 0, 0]]


@pytest.mark.parametrize("count", [0, 1, 5])
def test_segments_without_pairs_get_probabilities(forest, count):
    shares = probabilities(forest, blobs(1, count)[0], *NO_PAIRS)
    assert shares.shape == (count, 3) and shares.dtype == np.float32
    np.testing.assert_allclose(shares.sum(axis=1), 1, rtol=1e-5)


def test_one_segment_is_enough_to_learn_from():
    forest = plain_forest(np.ones((1, 2)), np.array([1]), tests=ENTANGLED_TESTS, entangle_from=0)
    check(forest, 2, 3)
    assert probabilities(forest, np.zeros((1, 2)), *NO_PAIRS).tolist() == [[0, 1, 0]]
    assert uses_by_depth(forest, 2).shape == (0, 7)


def test_bad_input_is_refused(forest):
    (unary, edges, measures), labels = crowd(0)
    crowded = np.zeros((MOST_PAIRS + 1, 2), int), measures[: MOST_PAIRS + 1]
    attempts = {
        "sorted by target": lambda: probabilities(forest, unary, edges[::-1], measures),
        "at most": lambda: probabilities(forest, unary, *crowded),
        "links must join": lambda: probabilities(forest, unary[:9], edges, measures),
        "pair measures": lambda: probabilities(forest, unary, edges, measures[1:]),
        "must be finite": lambda: probabilities(forest, unary * np.nan, edges, measures),
        "more than 1 features": lambda: probabilities(forest, unary[:, :1], edges, measures),
        "nothing to learn": lambda: plain_forest(unary, np.full(400, -1)),
        "labels must be": lambda: plain_forest(unary, labels + 1),
        "one label": lambda: plain_forest(unary, labels[1:]),
        "not negative": lambda: plain_forest(unary, labels, [1, -1, 1]),
        "tests must be": lambda: plain_forest(unary, labels, tests=("top_m",)),
        "depth must be": lambda: plain_forest(unary, labels, depth=99),
    }
    for message, attempt in attempts.items():
        with pytest.raises(MidribError, match=message):
            attempt()


@pytest.mark.parametrize(
    ("name", "place", "value"),
    [
        ("roots", 0, -1),
        ("roots", 0, 10**6),
        ("roots", 1, 0),
        ("children", 0, 0),
        ("children", 0, 3),
        ("children", 0, 10**6),
        ("children", -1, -(10**6)),
        ("tests", (0, KIND), UNARY + 1),
        ("tests", (0, SUBJECT), 6),
        ("tests", (0, SUBJECT), -1),
        ("tests", (0, EXTENT), 64),
        ("tests", (0, ANGLE_WINDOW), 999),
        ("tests", (0, -1), -1),
        ("leaves", (0, 0), np.nan),
    ],
)
def test_check_rejects_a_damaged_value(forest, name, place, value):
    damaged = getattr(forest, name).copy()
    damaged[place] = value
    with pytest.raises(ValueError, match="forest"):
        check(forest._replace(**{name: damaged}), 6, 3)


def test_check_rejects_arrays_of_the_wrong_form(forest):
    check(forest, 6, 3)
    for name, array in forest._asdict().items():
        for damaged in array[:-1], array[:0], array[None], array.astype(np.float64):
            with pytest.raises(ValueError, match="forest"):
                check(forest._replace(**{name: damaged}), 6, 3)
    with pytest.raises(ValueError, match="leaves"):
        check(forest, 6, 4)
