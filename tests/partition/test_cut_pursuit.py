import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

import midrib
from midrib.kernels.threads import limit_threads, thread_count
from midrib.partition.cut_pursuit import cut_pursuit, energy
from midrib.partition.pursuit.borders import shift_borders
from midrib.partition.pursuit.building import checked, problem_of
from midrib.partition.pursuit.merging import merged
from midrib.partition.pursuit.problem import reduced
from midrib.partition.pursuit.splitting import split
from midrib.partition.strength import strength_for_size

PATH = np.array([[0, 1], [1, 2], [2, 3]])
STEP = np.array([[0.0], [0.0], [1.0], [1.0]])  # on the path, one part has an error of 1


def grid(side):
    index = np.arange(side**2).reshape(side, side)
    return np.r_[
        np.c_[index[1:].ravel(), index[:-1].ravel()], np.c_[index[:, 1:].ravel(), index[:, :-1].ravel()]
    ]


def discs(side, width, noise):
    """Return a graph of three noisy discs on a background, and the region of each vertex."""
    rng = np.random.default_rng(0)
    xy = np.indices((side, side)).reshape(2, -1).T / side
    truth = np.zeros(side**2, int)
    for region, centre in enumerate([(0.25, 0.25), (0.7, 0.4), (0.4, 0.75)], 1):
        truth[np.linalg.norm(xy - centre, axis=1) < 0.2] = region
    features = truth[:, None] / width**0.5 + rng.normal(0, noise, (side**2, width))
    return (features, grid(side), rng.uniform(0.5, 1.5, len(grid(side)))), truth


def scan(count, seed=0):
    """Return a neighbour graph in no spatial order, with loops and repeats, and detail at several scales."""
    rng = np.random.default_rng(seed)
    xyz = rng.random((count, 3)) * [count**0.5, count**0.5, 1]
    edges = np.c_[np.arange(count).repeat(5), midrib.knn(xyz, 5)[0].ravel()]
    features = np.c_[np.sin(xyz[:, :2] / 3), np.sin(xyz[:, :2] / 11)] + rng.normal(0, 0.2, (count, 4))
    return features, edges, rng.random(len(edges))


def pieces(count, edges):
    return connected_components(coo_array((np.ones(len(edges)), edges.T), (count, count)), directed=False)[1]


def same_partition(a, b):
    return len(set(zip(a, b, strict=True))) == len(set(a)) == len(set(b))


def all_partitions(count):
    partitions = [[0]]
    for _ in range(count - 1):
        partitions = [[*labels, label] for labels in partitions for label in range(max(labels) + 2)]
    return np.array(partitions)


def test_energy_adds_the_error_to_the_price_of_the_cut():
    features, weights = np.array([[0, 0], [2, 4], [5, 5], [5, 7]]), [1, 3, 9]
    assert energy(features, PATH, weights, 0.5, [7, 7, -1, -1]) == pytest.approx(10 + 2 + 1.5)


def test_tiny_graphs_come_near_their_optimum():
    rng, partitions = np.random.default_rng(0), all_partitions(7)
    together = partitions[:, :, None] == partitions[:, None]
    averaging = together / together.sum(axis=2, keepdims=True)
    ratios = []
    for _ in range(200):
        features, edges, weights = rng.normal(size=(7, 2)), rng.integers(7, size=(12, 2)), rng.random(12)
        strength = rng.uniform(0.5, 4)
        energies = np.square(averaging @ features - features).sum(axis=(1, 2))
        energies += strength * (~together[:, edges[:, 0], edges[:, 1]] @ weights)
        graph = features, edges, weights, strength
        ratios.append(energy(*graph, midrib.cut_pursuit(*graph)) / energies.min())
    assert min(ratios) == pytest.approx(1)
    assert np.mean(np.isclose(ratios, 1)) > 0.9
    assert np.mean(ratios) < 1.01


@pytest.mark.parametrize("width", [1, 4, 14])
def test_a_noisy_piecewise_constant_signal_is_recovered(width):
    graph, truth = discs(100, width, noise=0.4)
    labels = cut_pursuit(*graph, 2.0)
    large = np.flatnonzero(np.bincount(labels) > 2)  # a far outlier is cheaper on its own
    assert len(large) == 4
    assert sum(np.bincount(truth[labels == part]).max() for part in large) > 0.99 * len(truth)
    assert energy(*graph, 2.0, labels) < energy(*graph, 2.0, truth)


def test_the_cuts_improve_on_greedy_merging():
    graph = *scan(6000), 3.0
    problem, vertices = problem_of(*checked(*graph))
    assert energy(*graph, cut_pursuit(*graph)) < 0.97 * energy(*graph, merged(problem)[0][vertices])


def test_noise_is_not_left_in_pieces_that_cost_more_than_one_part():
    graph = np.random.default_rng(0).normal(size=(10_000, 4)), grid(100), np.ones(19_800), 2.5
    assert energy(*graph, cut_pursuit(*graph)) <= energy(*graph, np.zeros(10_000))


@pytest.mark.parametrize("move", [split, shift_borders])
def test_one_move_finds_a_step_despite_an_outlier(move):
    rows = np.arange(400) // 20
    features = (rows >= 10).astype(float)[:, None]
    features[170] = 1
    problem, vertices = problem_of(*checked(features, grid(20), np.ones(760), 0.5))
    labels = np.zeros(400, np.uint32)
    if move is shift_borders:
        labels[vertices] = rows >= 8
    moved = move(problem, labels, reduced(problem, labels, int(labels.max()) + 1), 2)
    assert same_partition(moved[vertices], rows >= 10)


@pytest.mark.parametrize("strength", [0.05, 0.5, 20])
@pytest.mark.parametrize("min_size", [1, 12])
def test_parts_are_connected_numbered_from_zero_and_large_enough(strength, min_size):
    features, edges, weights = scan(6000)
    labels = cut_pursuit(features, edges, weights, strength, min_size=min_size)
    uncut = labels[edges[:, 0]] == labels[edges[:, 1]]
    assert labels.dtype == np.int32
    assert np.bincount(labels).all()
    assert same_partition(labels, pieces(len(labels), edges[uncut]))
    assert np.bincount(labels)[labels[edges[~uncut]]].min() >= min_size


def test_a_small_part_joins_its_best_neighbour_or_stays_if_it_has_none():
    features, edges = np.array([[0], [0], [7], [9], [9], [4]]), np.r_[PATH, [[3, 4]]]
    assert same_partition(cut_pursuit(features, edges, np.ones(4), 0.1, min_size=2), [0, 0, 1, 1, 1, 2])


@pytest.mark.parametrize("strength", [0.3, 300])
def test_the_number_of_threads_changes_nothing(strength):
    graph, before = scan(60_000), thread_count()
    try:
        results = [cut_pursuit(*graph, strength) for threads in (1, 2) if limit_threads(threads)]
    finally:
        limit_threads(before)
    np.testing.assert_array_equal(*results)


def test_no_strength_joins_only_equal_neighbours():
    features, edges = np.random.default_rng(0).choice([0.1, 0.7], (2500, 1)), grid(50)
    equal = features[edges[:, 0], 0] == features[edges[:, 1], 0]
    assert same_partition(cut_pursuit(features, edges, np.ones(len(edges)), 0), pieces(2500, edges[equal]))


@pytest.mark.parametrize("strength", [1e9, 1e308])
def test_a_huge_strength_leaves_the_connected_components(strength):
    features, edges, weights = scan(3000)
    labels = cut_pursuit(features, edges[::3], 10 + weights[::3], strength)
    assert same_partition(labels, pieces(3000, edges[::3]))


def test_repeated_edges_add_up_and_loops_count_for_nothing():
    assert cut_pursuit(STEP, np.r_[PATH, [[1, 1]]], np.ones(4), 0.6).max() == 1
    assert cut_pursuit(STEP, np.r_[PATH, [[2, 1]]], np.ones(4), 0.6).max() == 0


@pytest.mark.parametrize(("scale", "offset"), [(2.0**-100, 0), (2.0**100, 0), (1, 1e7)])
def test_the_units_of_the_features_do_not_matter(scale, offset):
    features, edges, weights = scan(2000)
    labels = cut_pursuit(features * scale + offset, edges, weights, 0.5 * scale**2)
    assert same_partition(labels, cut_pursuit(features, edges, weights, 0.5))


@pytest.mark.parametrize("count", [0, 1, 3])
def test_without_edges_each_vertex_is_a_part(count):
    labels = cut_pursuit(np.zeros((count, 2)), [], [], 1)
    assert labels.dtype == np.int32
    assert labels.tolist() == list(range(count))
    assert energy(np.ones((count, 2)), [], [], 1, labels) == 0


def test_arrays_of_any_layout_are_read_and_left_alone():
    features, edges, weights = scan(500)
    originals = features.copy(), edges.copy(), weights.copy()
    expected = cut_pursuit(features, edges, weights, 0.5)
    others = [np.asfortranarray(array) for array in (features, edges.astype(np.uint16), weights)]
    for array in others:
        array.flags.writeable = False
    np.testing.assert_array_equal(cut_pursuit(*others, 0.5), expected)
    np.testing.assert_equal((features, edges, weights), originals)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"features": STEP[:, 0]}, "features must have the shape"),
        ({"features": STEP * np.nan}, "features are NaN"),
        ({"features": STEP - np.inf}, "infinite"),
        ({"features": STEP.astype(str)}, "features must hold real numbers"),
        ({"edges": PATH.T}, "edges must have the shape"),
        ({"edges": PATH + 0.5}, "integer"),
        ({"edges": PATH + 1}, "vertex 4, out of range"),
        ({"edges": PATH - 1}, "vertex -1, out of range"),
        ({"weights": [1, 1]}, "one per edge"),
        ({"weights": [1, -1, 1]}, "weights .* -1"),
        ({"weights": [1, np.nan, 1]}, "weights .* nan"),
        ({"weights": [1, np.inf, 1]}, "weights .* inf"),
        ({"strength": -1}, "strength"),
        ({"strength": np.nan}, "strength"),
        ({"strength": "auto"}, "strength"),
        ({"min_size": -1}, "min_size"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(midrib.MidribError, match=message):
        cut_pursuit(**{"features": STEP, "edges": PATH, "weights": np.ones(3), "strength": 1, **change})


def test_energy_needs_a_label_per_vertex():
    with pytest.raises(midrib.MidribError, match="one per vertex"):
        energy(STEP, PATH, np.ones(3), 1, [0, 0])


@pytest.mark.parametrize("size", [3, 30, 200])
def test_the_strength_for_a_size_gives_about_that_size(size):
    graphs = [scan(8000), scan(4000, seed=1), (np.zeros((0, 4)), [], [])]
    strength = strength_for_size(graphs, size)
    parts = sum(len(np.unique(cut_pursuit(*graph, strength))) for graph in graphs)
    assert 12_000 / parts == pytest.approx(size, rel=0.25)


@pytest.mark.parametrize(("size", "parts"), [(1, 2), (2, 2), (4, 1), (1000, 1)])
def test_a_size_out_of_reach_gets_the_nearest(size, parts):
    graph = STEP, PATH, np.ones(3)
    assert cut_pursuit(*graph, strength_for_size([graph], size)).max() + 1 == parts


@pytest.mark.parametrize(
    ("graphs", "size", "message"), [([], 5, "without vertices"), ([(STEP, [], [])], 0, "size")]
)
def test_a_strength_needs_vertices_and_a_size(graphs, size, message):
    with pytest.raises(midrib.MidribError, match=message):
        strength_for_size(graphs, size)
