import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import midrib
from midrib.geometry.neighbours import map_neighbourhoods
from midrib.geometry.tree import build_tree
from midrib.geometry.within import ball_query, nearest_to
from midrib.kernels import threads

RNG = np.random.default_rng(0)
CLOUDS = {
    "cube": RNG.random((700, 3)),
    "line": np.outer(np.arange(300), [1, 0, 0]),
    "lattice": np.indices((9, 9, 4)).reshape(3, -1).T,
    "copies": np.repeat(RNG.random((12, 3)), 40, axis=0),
    "one place": np.ones((100, 3)),
    "thousandfold density": RNG.normal(size=(700, 3)) * 10 ** RNG.uniform(-2, 1, (700, 1)),
    "georeferenced": RNG.random((700, 3)) + np.array([650_000, 6_000_000, 300]),
    "with a stray": np.vstack([RNG.random((500, 3)), [[1e6, 0, 0]]]),
}


def assert_nearest(indices, distances, queries, xyz):
    exact = cdist(queries, xyz)
    np.testing.assert_allclose(distances, np.sort(exact)[:, : indices.shape[1]], rtol=1e-5, atol=2e-6)
    np.testing.assert_allclose(distances, np.take_along_axis(exact, indices, 1), rtol=1e-5, atol=2e-6)
    assert (np.diff(np.sort(indices)) > 0).all()


@pytest.mark.parametrize("k", [1, 10, 33])
@pytest.mark.parametrize("name", CLOUDS)
def test_knn_is_exact_and_each_point_comes_first(name, k):
    xyz = CLOUDS[name]
    indices, distances = midrib.knn(xyz, k)
    assert_nearest(indices, distances, xyz, xyz)
    assert (indices[:, 0] == np.arange(len(xyz))).all()


@pytest.mark.parametrize("count", [1, 2, 7, 8, 9, 63, 64, 65, 511, 513])
def test_knn_at_every_shape_of_tree(count):
    xyz = np.random.default_rng(count).random((count, 3))
    assert_nearest(*midrib.knn(xyz, min(count, 9)), xyz, xyz)


def test_knn_of_other_points():
    queries = np.random.default_rng(1).normal(size=(201, 3))
    assert_nearest(*midrib.knn(CLOUDS["cube"], 3, queries), queries, CLOUDS["cube"])


def test_knn_of_a_large_cloud_is_the_same_on_any_number_of_threads(monkeypatch):
    xyz = np.random.default_rng(2).random((70_000, 3))
    monkeypatch.setattr(threads, "_limit", 1)
    indices, distances = midrib.knn(xyz, 5)
    assert_nearest(indices[::700], distances[::700], xyz[::700], xyz)
    monkeypatch.setattr(threads, "_limit", 5)
    assert (midrib.knn(xyz, 5)[0] == indices).all()


@pytest.mark.parametrize(
    ("xyz", "k", "cause"),
    [
        (np.zeros((5, 2)), 1, r"shape \(n, 3\)"),
        (np.zeros((5, 3)), 6, "number of points, 5"),
        (np.zeros((5, 3)), 0, "between 1"),
        (np.full((5, 3), np.nan), 1, "NaN"),
        (np.array([[0, 0, 0], [0, np.inf, 0]]), 1, "infinite"),
        (np.array([[0, 0, 0], [0, 3e38, 0]]), 1, "beyond"),
    ],
)
def test_knn_names_bad_input(xyz, k, cause):
    with pytest.raises(midrib.MidribError, match=cause):
        midrib.knn(xyz, k)


def test_ball_query_takes_all_of_a_sparse_ball_and_distinct_points_of_a_dense_one():
    points = CLOUDS["thousandfold density"].astype(np.float32)
    groups = ball_query(build_tree(points), points, 0.5, 16)
    balls = [set(np.flatnonzero(row < 0.5)) for row in cdist(points, points)]
    assert min(map(len, balls)) < 16 < max(map(len, balls))
    for group, ball in zip(groups, balls, strict=True):
        assert set(group) <= ball
        assert len(set(group)) == min(16, len(ball))


@pytest.mark.parametrize("count", [1, 300, 5000])
def test_nearest_to(count):
    points = CLOUDS["cube"].astype(np.float32)
    expected = np.argsort(cdist(points[[5]], points)[0])[:count]
    assert (nearest_to(build_tree(points), points[5], count) == expected).all()


def test_a_flat_cloud_is_indexed_where_a_library_flushes_subnormal_numbers():
    """In a process of its own, since the fault was an endless loop."""
    code = "import torch, numpy, midrib; torch.set_flush_denormal(True); midrib.knn(numpy.zeros((99, 3)), 2)"
    assert subprocess.run([sys.executable, "-c", code], timeout=120).returncode == 0


@pytest.mark.parametrize("count", [1, 5, 20_000])
def test_groups_of_points_get_the_neighbours_that_the_whole_cloud_does(count):
    rng = np.random.default_rng(count)
    xyz = rng.random((count // 3 + 1, 3))[rng.integers(count // 3 + 1, size=count)]  # with copies
    rows, found = map(np.concatenate, zip(*map_neighbourhoods(xyz, 6, lambda *group: group), strict=True))
    np.testing.assert_array_equal(found[np.argsort(rows)], midrib.knn(xyz, min(6, count))[0])
