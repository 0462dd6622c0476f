from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from midrib.errors import MidribError
from midrib.geometry.components import components
from midrib.kernels import threads
from midrib.partition.links import delaunay_links, multiscale_links, weighted_links

FAR = np.array([650_000, 6_000_000, 300])
RNG = np.random.default_rng(0)
FLOOR = np.argwhere(np.ones((20, 20, 1))) / 10
AWKWARD = {
    **{f"{count} points": RNG.random((count, 3)) for count in (0, 1, 2, 3, 4, 5, 12)},
    "one place": np.zeros((40, 3)),
    "copies": np.repeat(RNG.random((20, 3)), 30, axis=0),
    "line": np.outer(RNG.permutation(50), [0.1, 0.2, 0.3]),
    "square": FLOOR[[0, 1, 20, 21]],
    "floor": FLOOR,
    "slope": FLOOR @ RNG.random((3, 3)),
    "nearly flat": FLOOR + RNG.normal(0, 2e-6, FLOOR.shape),
    "lattice": np.argwhere(np.ones((5, 5, 5))),
    "stray": np.vstack([RNG.random((200, 3)), [1e4, 0, 0]]),
}


def all_multiscale_links(xyz):
    return multiscale_links(xyz, np.arange(len(xyz)))


def as_set(links):
    return {tuple(sorted(link)) for link in links.tolist()}


def test_weights_match_brute_force():
    xyz = FAR + np.random.default_rng(1).random((200, 3))
    distances = np.linalg.norm(xyz[:, None] - xyz, axis=2)
    arcs = [(i, j) for i, row in enumerate(distances) for j in np.argsort(row)[1:11]]
    mean, expected = np.mean([distances[arc] for arc in arcs]), Counter()
    for arc in arcs:
        expected[min(arc), max(arc)] += 1 / (1 + distances[arc] / mean)
    links, weights = weighted_links(xyz)
    assert len(links) == len(expected)
    assert as_set(links) == set(expected)
    np.testing.assert_allclose(weights, [expected[min(link), max(link)] for link in links], rtol=1e-5)


@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_delaunay_links_are_the_edges_of_simplices_with_empty_spheres(dimensions):
    rng, expected = np.random.default_rng(2), set()
    points = rng.random((12, dimensions))
    for simplex in combinations(range(12), dimensions + 1):
        sides = points[list(simplex[1:])] - points[simplex[0]]
        offset = np.linalg.solve(2 * sides, (sides**2).sum(axis=1))
        if np.linalg.norm(points - points[simplex[0]] - offset, axis=1).min() > np.linalg.norm(offset) - 1e-9:
            expected |= set(combinations(simplex, 2))
    turn = np.linalg.qr(rng.random((3, 3)))[0]
    assert as_set(delaunay_links(FAR + points @ turn[:dimensions])) == expected


def test_a_point_left_at_zero_does_not_spoil_the_triangulation():
    xyz = FAR + np.random.default_rng(2).random((200, 3))
    expected = as_set(delaunay_links(xyz))
    assert len(expected & as_set(delaunay_links(np.vstack([xyz, [0, 0, 0]])))) > 0.99 * len(expected)


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize("links_of", [delaunay_links, all_multiscale_links])
def test_awkward_clouds_are_linked_into_one_piece(name, links_of):
    xyz = FAR + AWKWARD[name]
    links = links_of(xyz)
    assert links.dtype == np.int32
    assert len(as_set(links)) == len(links)
    assert ((links[:, 0] >= 0) & (links[:, 0] < links[:, 1]) & (links[:, 1] < len(xyz))).all()
    assert not components(links, len(xyz)).any()


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_clouds_get_finite_weights(name):
    count = len(AWKWARD[name])
    links, weights = weighted_links(FAR + AWKWARD[name])
    assert (links.dtype, weights.dtype) == (np.int32, np.float32)
    assert len(as_set(links)) == len(links) == len(weights) >= count * min(10, count - 1) / 2
    assert ((weights > 0) & (weights <= 2)).all()


def test_multiscale_links_cross_gaps_but_skip_no_surface():
    xyz = FAR + np.vstack([FLOOR, FLOOR + np.array([0, 0, 1.5])])
    parts = np.r_[np.digitize(FLOOR[:, 0], [0.75, 1.15]), np.full(len(FLOOR), 3)]
    pairs = as_set(parts[multiscale_links(xyz, parts)])
    assert pairs == {(0, 1), (1, 2), (0, 3), (1, 3), (2, 3)}


@pytest.mark.parametrize("links_of", [lambda xyz: np.column_stack(weighted_links(xyz)), all_multiscale_links])
def test_links_are_the_same_on_any_number_of_threads(links_of, monkeypatch):
    xyz = np.random.default_rng(3).random((9000, 3))
    monkeypatch.setattr(threads, "_limit", 1)
    expected = links_of(xyz)
    monkeypatch.setattr(threads, "_limit", 5)
    np.testing.assert_array_equal(links_of(xyz), expected)


@pytest.mark.parametrize("links_of", [weighted_links, delaunay_links, all_multiscale_links])
def test_points_without_a_position_are_refused(links_of):
    with pytest.raises(MidribError, match="NaN"):
        links_of(np.vstack([FLOOR, [0, np.nan, 0]]))


def test_a_partition_only_leaves_out_the_links_within_its_parts():
    rng = np.random.default_rng(4)
    xyz = rng.random((20_000, 3))[rng.integers(20_000, size=25_000)] * [9, 9, 1]
    parts, links = rng.integers(2, size=len(xyz)) + 2 * (xyz[:, 0] > 4), all_multiscale_links(xyz)
    np.testing.assert_array_equal(multiscale_links(xyz, parts), links[np.not_equal(*parts[links.T])])
