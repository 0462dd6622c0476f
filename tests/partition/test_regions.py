import numpy as np
import pytest

from midrib.errors import MidribError
from midrib.partition.regions import (
    label_histograms,
    part_maxima,
    part_means,
    part_members,
    part_minima,
    part_shapes,
    part_sizes,
)
from midrib.partition.sheets import sheet_partition

FAR = np.array([650_000, 6_000_000, 300])
PARTITION = np.r_[np.random.default_rng(0).integers(0, 6, 299), 6].astype(np.int32)
MASKS = [part == PARTITION for part in range(7)]


def test_members():
    starts, points = part_members(np.array([1, 0, 2, 0, 1, 0], np.int32))
    assert (starts.tolist(), points.tolist()) == ([0, 3, 5, 6], [1, 3, 5, 0, 4, 2])


@pytest.mark.parametrize(
    ("ours", "theirs"), [(part_means, np.mean), (part_minima, np.min), (part_maxima, np.max)]
)
@pytest.mark.parametrize("shape", [(300,), (300, 1), (300, 4)])
@pytest.mark.parametrize("dtype", [np.float32, np.uint8])
def test_statistics_match_a_loop(ours, theirs, shape, dtype):
    values = np.random.default_rng(1).uniform(1, 255, shape).astype(dtype)
    np.testing.assert_allclose(
        ours(PARTITION, values), [theirs(values[mask], axis=0) for mask in MASKS], rtol=1e-5
    )
    assert ours(PARTITION[:0], values[:0]).shape == (0, *shape[1:])


def test_shapes_match_a_loop():
    xyz = FAR + np.random.default_rng(1).normal(size=(300, 3)) * [1, 3, 0.01]
    centroids, eigenvalues = part_shapes(PARTITION, xyz)
    np.testing.assert_allclose(centroids, [xyz[mask].mean(axis=0) for mask in MASKS], rtol=0, atol=1e-7)
    expected = [np.linalg.eigvalsh(np.cov(xyz[mask].T, ddof=0))[::-1] for mask in MASKS]
    np.testing.assert_allclose(eigenvalues, expected, rtol=1e-6)


def test_a_sloping_plane_has_no_volume():
    xyz = FAR + np.random.default_rng(1).random((300, 2)) @ [[90, 10, 30], [-20, 70, 40]]
    assert not part_shapes(PARTITION, xyz)[1][:, 2].any()


def test_histograms_leave_out_unlabelled_points():
    histograms = label_histograms(np.array([0, 0, 0, 1, 2, 2]), np.array([1, 1, 0, -1, -1, 2], np.int8), 4)
    assert histograms.tolist() == [[1, 2, 0, 0], [0, 0, 0, 0], [0, 0, 1, 0]]


@pytest.mark.parametrize(
    ("sheets", "whole", "pieces"),
    [
        ([7, 0, 0, 3, 0, 7], [1, 1, 0, 0, 1, 1], [0, 0, 1, 1, 2, 2]),
        ([7, 7, 7, 3, 3, 7], [1, 1, 1, 0, 0, 1], [0, 0, 0, 1, 1, 2]),
        ([0] * 6, [0] * 6, [0] * 6),
    ],
)
def test_points_without_a_sheet_join_the_nearest(sheets, whole, pieces):
    xyz, chain = FAR + np.outer([0, 1, 2, 3, 8, 9], [1, 0, 0]), np.c_[0:5, 1:6]
    given = np.array(sheets)
    assert sheet_partition(xyz, given).tolist() == whole
    assert sheet_partition(xyz, given, chain).tolist() == pieces
    assert given.tolist() == sheets


def test_an_empty_cloud_has_no_parts():
    partition = sheet_partition(np.empty((0, 3)), np.empty(0, np.int32), np.empty((0, 2), np.int32))
    assert part_members(partition).starts.tolist() == [0]
    assert label_histograms(partition, partition, 3).shape == (0, 3)


@pytest.mark.parametrize(
    ("function", "arguments", "cause"),
    [
        (part_sizes, ([0, 2, 2],), "without gaps"),
        (part_sizes, ([0, -1],), "from 0"),
        (part_sizes, ([0.0],), "integer"),
        (part_means, ([0, 0], [1]), "values for 1"),
        (part_shapes, ([0], [[0, np.nan, 0]]), "NaN"),
        (label_histograms, ([0], [2], 2), "labels must be from -1 to 1"),
        (sheet_partition, (np.eye(3), [1]), "for 3 points"),
        (sheet_partition, (np.eye(3), [1, 1, 1], [[0, 3]]), "from 0 to 2"),
        (sheet_partition, (np.eye(3), [1, 1, 1], [0, 1]), "shape"),
    ],
)
def test_bad_arguments_are_named(function, arguments, cause):
    with pytest.raises(MidribError, match=cause):
        function(*map(np.array, arguments))
