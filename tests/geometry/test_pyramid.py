from itertools import pairwise

import numpy as np
import pytest
from scipy.spatial import KDTree

from midrib.geometry.patches import patch_features
from midrib.geometry.pyramid import BEND, OFF_PLANE, RISE, RUN, build_pyramid


def pyramid_of(points, depth=4):
    return build_pyramid(points.astype(np.float32), depth)


def sheet(width, depth, height):
    grid = np.mgrid[:width, :depth, :1].reshape(3, -1).T + np.array([0, 0, height])
    return grid + np.random.default_rng(width).uniform(0.3, 0.7, grid.shape) * [1, 1, 0]


@pytest.mark.parametrize("seed", range(3))
def test_levels_hold_the_centroids_of_cubes_and_their_nearest_neighbours(seed):
    points = np.random.default_rng(seed).normal(0, [9, 9, 2], (2000, 3))
    rows, levels = pyramid_of(points)
    np.testing.assert_allclose(levels[0].points, points[rows], atol=1e-5)
    for level, coarser in pairwise(levels):
        cubes = np.unique(level.points // 2, axis=0, return_inverse=True)[1]
        assert len({*zip(cubes, level.parents, strict=True)}) == cubes.max() + 1 == len(coarser.points)
        for parent in 0, cubes.max():
            centroid = level.points[level.parents == parent].mean(axis=0)
            np.testing.assert_allclose(2 * coarser.points[parent], centroid, atol=1e-4)
        distances = np.linalg.norm(level.points[level.neighbours] - level.points[:, None], axis=2)
        np.testing.assert_allclose(distances, KDTree(level.points).query(level.points, 12)[0], atol=1e-4)


def test_a_turn_about_z_changes_no_shape_and_no_edge():
    points = np.random.default_rng(0).normal(0, 4, (500, 3))
    turned = points @ [[0.6, -0.8, 0], [0.8, 0.6, 0], [0, 0, 1]]
    (rows, (a,)), (turned_rows, (b,)) = pyramid_of(points, 1), pyramid_of(turned, 1)
    np.testing.assert_allclose(a.shape[rows.argsort()], b.shape[turned_rows.argsort()], atol=2e-3)
    np.testing.assert_allclose(a.edges[rows.argsort()], b.edges[turned_rows.argsort()], atol=2e-3)


def test_a_table_over_a_floor():
    _, (level,) = pyramid_of(np.vstack([sheet(30, 30, 0), sheet(6, 6, 8)]), 1)
    is_table, (x, y, _) = level.points[:, 2] > 0, level.points.T
    assert (level.normals[:, 2] > 0.999).all()
    assert np.abs(level.edges[..., [RISE, OFF_PLANE, BEND]]).max() < 1e-3 < level.edges[:, 1:, RUN].min()
    np.testing.assert_allclose(level.standing[is_table, :2], [[2 * 8 / 9, 0]] * 36, atol=1e-5)
    assert (level.standing[~is_table & (x < 5) & (y < 5), 1] > 1).all() and not level.standing[x > 10].any()

    def patch_sizes(squashed):
        return set(np.rint((12 * squashed / (2 - squashed)) ** 2 + 1))

    features = patch_features(level, (x[:, None] > 10).astype(np.float32), 1.0)
    assert patch_sizes(features[:, 0]) == {36, 900} and patch_sizes(features[:, 6]) == {36, 300, 600}


@pytest.mark.parametrize("points", [np.zeros((1, 3)), np.zeros((40, 3)), np.eye(3) * 1e5])
def test_degenerate_clouds_give_finite_descriptions(points):
    levels = pyramid_of(points)[1]
    assert all(np.isfinite(array).all() for level in levels for array in level)
    assert np.isfinite(patch_features(levels[0], np.empty((len(points), 0), np.float32), 1.0)).all()
