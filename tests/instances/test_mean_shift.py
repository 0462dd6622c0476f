import numpy as np
import pytest
from sklearn.cluster import MeanShift
from sklearn.metrics import adjusted_rand_score

from midrib.instances.mean_shift import SEED_SPACING, mean_shift, spaced_seeds


def blobs(seed, dimensions):
    """They differ in size and spread, and some overlap."""
    rng = np.random.default_rng(seed)
    centres, spreads = rng.normal(0, 2.5, (6, dimensions)), rng.uniform(0.4, 1.2, (6, 1))
    which = rng.choice(6, 150, p=rng.dirichlet(np.ones(6)))
    return (centres[which] + rng.normal(size=(150, dimensions)) * spreads[which]) / dimensions**0.4


@pytest.mark.parametrize(("seed", "dimensions"), [(0, 2), (1, 5), (2, 32)])
def test_the_clusters_are_scikit_learns_and_in_its_order(seed, dimensions):
    points = blobs(seed, dimensions) + 1000
    expected = MeanShift(bandwidth=1.5).fit(points).labels_
    assert expected.max() > 1
    np.testing.assert_array_equal(mean_shift(points, 1.5), expected)


@pytest.mark.parametrize("seed", range(5))
def test_spaced_seeds_give_what_scikit_learn_finds_from_them(seed):
    points = blobs(seed, 32)
    seeds = spaced_seeds(points, 1.5 / SEED_SPACING)
    distances = np.linalg.norm(points[:, None] - points[seeds], axis=2)
    assert distances.min(axis=1).max() <= 1.5 < np.sort(distances[seeds])[:, 1].min()
    expected = MeanShift(bandwidth=1.5, seeds=points[seeds]).fit(points).labels_
    assert adjusted_rand_score(mean_shift(points, 1.5, seeds), expected) == 1


@pytest.mark.parametrize("count", [1, 50])
def test_points_in_one_place_are_one_cluster(count):
    assert not mean_shift(np.ones((count, 4)), 1.5).any()
