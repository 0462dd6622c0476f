import numpy as np
import pytest
from scipy.spatial.distance import cdist

from midrib.geometry.farthest import farthest_points
from midrib.geometry.points import localised
from midrib.geometry.sampling import inliers, point_spacing, spaced_sample, voxel_sample

XYZ = np.random.default_rng(0).random((1500, 3)) * [10, 10, 1] + [650_000, 6_000_000, 300]


def test_voxels_keep_the_point_nearest_to_each_centroid():
    points = localised(XYZ).astype(float)
    voxels = np.unique(np.floor(points / 2), axis=0, return_inverse=True)[1]
    kept = voxel_sample(XYZ, 2.0)
    assert sorted(voxels[kept]) == list(range(voxels.max() + 1))
    for row in kept:
        members = points[voxels == voxels[row]]
        distances = cdist([members.mean(axis=0)], [points[row], *members])[0]
        assert distances[0] == pytest.approx(distances.min(), abs=1e-5)


def test_voxels_cost_nothing_for_empty_space():
    assert len(voxel_sample(np.array([[0, 0, 0], [0, 0, 0], [1e9, -1e9, 1e6]]), 0.01)) == 2


def test_minimum_distance_keeps_points_in_storage_order():
    expected = []
    for row, distances in enumerate(cdist(XYZ, XYZ)):
        if (distances[expected] >= 0.4).all():
            expected.append(row)
    assert spaced_sample(XYZ, 0.4).tolist() == expected


@pytest.mark.parametrize(("k", "deviations"), [(2, 3), (6, 1), (20, 2)])
def test_outliers_follow_the_mean_neighbour_distance(k, deviations):
    means = np.sort(cdist(XYZ, XYZ))[:, :k].mean(axis=1)
    expected = np.flatnonzero(means <= means.mean() + deviations * means.std(ddof=1))
    assert len(expected) < len(XYZ)
    assert inliers(XYZ, k, deviations).tolist() == expected.tolist()


@pytest.mark.parametrize("size", [1, 8, 9, 100, 1500])
def test_farthest_points_are_exact(size):
    distances, expected = cdist(XYZ[:size], XYZ[:size]), [0]
    while len(expected) < min(size, 200):
        expected.append(distances[expected].min(axis=0).argmax())
    assert farthest_points(XYZ[:size], len(expected)).tolist() == expected


def test_farthest_points_never_repeat_among_copies():
    assert sorted(farthest_points(np.repeat(XYZ[:3], 7, axis=0), 21)) == list(range(21))


@pytest.mark.parametrize("copies", [1, 2, 3])
def test_spacing_is_the_side_of_each_points_square(copies):
    plane = np.random.default_rng(0).random((10_000, 3)) * [25, 25, 0]
    assert point_spacing(np.repeat(plane, copies, axis=0)) == pytest.approx(0.25, rel=0.2)


def test_empty_clouds_stay_empty():
    nothing = np.empty((0, 3))
    assert (
        len(voxel_sample(nothing, 1.0))
        == len(spaced_sample(nothing, 1.0))
        == len(inliers(nothing, 6, 1))
        == 0
    )
