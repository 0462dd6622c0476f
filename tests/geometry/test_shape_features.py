import numpy as np
import pytest

import midrib
from midrib.geometry.shape import shape_features

FAR = np.array([650_000, 6_000_000, 300])


@pytest.mark.parametrize("extent", [(5, 5, 5), (5, 0.02, 5), (0.01, 0.02, 9)])
def test_features_match_a_general_eigensolver(extent):
    xyz = FAR + np.random.default_rng(0).random((2000, 3)) * extent
    around = xyz[midrib.knn(xyz, 20)[0]]
    around -= around.mean(axis=1, keepdims=True)
    values, vectors = np.linalg.eigh(around.transpose(0, 2, 1) @ around)
    depth, width, length = np.sqrt(values.T)
    spread = np.einsum("nak,nk->na", abs(vectors), values)
    ratios = np.c_[length - width, width - depth, depth] / length[:, None]
    features = shape_features(xyz, 20)
    assert features.dtype == np.float32
    np.testing.assert_allclose(
        features, np.c_[ratios, spread[:, 2] / np.linalg.norm(spread, axis=1)], atol=1e-3
    )


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        ((1, 1, 1), (0, 0, 0, 0)),
        ((2, 1, 1), (1, 0, 0, 0)),
        ((1, 1, 9), (1, 0, 0, 1)),
        ((5, 5, 1), (0, 1, 0, 0)),
        ((5, 1, 5), (0, 1, 0, 0.5**0.5)),
        ((3, 3, 3), (0, 0, 1, 3**-0.5)),
    ],
)
def test_perfect_lattices(shape, expected):
    xyz = FAR + np.argwhere(np.ones(shape))
    np.testing.assert_allclose(shape_features(xyz), np.tile(expected, (len(xyz), 1)), atol=1e-3)


def test_a_sloping_line():
    np.testing.assert_allclose(
        shape_features(np.outer(np.arange(99), [2, -3, 6]))[7], [1, 0, 0, 6 / 7], atol=1e-3
    )


@pytest.mark.parametrize("count", [0, 99])
def test_no_points_and_copies_of_one(count):
    np.testing.assert_array_equal(shape_features(np.tile(FAR, (count, 1))), np.zeros((count, 4)))


def test_too_few_neighbours_are_refused():
    with pytest.raises(midrib.MidribError, match="k must be at least 3"):
        shape_features(np.eye(3), 2)
