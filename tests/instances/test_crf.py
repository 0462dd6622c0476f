import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from scipy.special import softmax

from midrib.instances.crf import LEAST_PROBABILITY, OWN_OBJECT_ODDS, PSEUDO_COUNT, mean_field
from midrib.instances.lattice import GaussianFilter
from midrib.instances.merging import one_hot


def dense_kernel(features):
    kernel = np.exp(-cdist(features, features, "sqeuclidean") / 2)
    scale = kernel.sum(axis=1) ** -0.5
    return scale[:, None] * kernel * scale


def brute_force(probabilities, objects, kernels, coupling, steps):
    """Every point against every other, and every object for every point."""
    count, kernel = len(objects), sum(weight * matrix for weight, matrix in kernels)
    own = np.eye(objects.max() + 1)[objects]
    classes, instances = probabilities, own
    for _ in range(steps):
        class_scores = np.log(probabilities.clip(LEAST_PROBABILITY)) + kernel @ classes
        object_scores = own * np.log(OWN_OBJECT_ODDS) + kernel @ instances
        for point in range(count):
            others = np.arange(count) != point
            counts = instances[others].T @ classes[others] + PSEUDO_COUNT
            log_shares = np.log(counts / counts.sum(axis=1, keepdims=True))
            class_scores[point] += coupling * instances[point] @ log_shares
            object_scores[point] += coupling * log_shares @ classes[point]
        classes, instances = softmax(class_scores, axis=1), softmax(object_scores, axis=1)
    return classes, instances


def noisy_strip(seed, count=400):
    """Four objects of three classes side by side, with a fifth of each kind of label drawn at random."""
    rng = np.random.default_rng(seed)
    places = rng.random((count, 3)) * [12, 3, 0]
    truth = (places[:, 0] // 3).astype(int)
    colours = rng.normal(0, 2, (4, 3))[truth] + rng.normal(0, 0.5, (count, 3))
    labels, objects = (
        np.where(rng.random(count) < 0.2, rng.integers(n, size=count), truth % n) for n in (3, 4)
    )
    probabilities = softmax(2 * np.eye(3)[labels] + rng.normal(0, 0.5, (count, 3)), axis=1)
    return (places, np.hstack([places, colours])), probabilities, objects, truth


@pytest.mark.parametrize("coupling", [0, 1, 20])
def test_with_exact_kernels_the_sparse_field_is_the_dense_one(coupling):
    features, probabilities, objects, _ = noisy_strip(0)
    kernels = list(zip((0.5, 1), map(dense_kernel, features), strict=True))
    expected = brute_force(probabilities, objects, kernels, coupling, 3)
    sparse = [(weight, csr_array(matrix)) for weight, matrix in kernels]
    classes, instances = mean_field(probabilities, objects, sparse, coupling, 3)
    np.testing.assert_allclose(classes, expected[0], atol=0.03)
    np.testing.assert_allclose(instances.toarray(), expected[1], atol=0.03)


@pytest.mark.parametrize("seed", range(3))
def test_on_the_lattice_it_gives_the_dense_fields_labels_and_clears_noise(seed):
    features, probabilities, objects, truth = noisy_strip(seed)
    dense, lattice = (
        list(zip((3, 10), map(f, features), strict=True)) for f in (dense_kernel, GaussianFilter)
    )
    expected, found = (
        brute_force(probabilities, objects, dense, 1, 5),
        mean_field(probabilities, objects, lattice, 1, 5),
    )
    for ours, theirs, true in zip(found, expected, (truth % 3, truth), strict=True):
        assert (ours.argmax(axis=1) == theirs.argmax(axis=1)).mean() > 0.97
        assert (ours.argmax(axis=1) == true).mean() > 0.95 > (objects == truth).mean()


@pytest.mark.parametrize("dimensions", [1, 3, 6])
def test_the_lattice_is_close_to_the_gaussian(dimensions):
    rng = np.random.default_rng(0)
    features = rng.random((1500, dimensions)) * {1: 30, 3: 7, 6: 3}[dimensions]
    values = np.sin(features[:, :1])
    exact = dense_kernel(features) @ values
    assert np.linalg.norm(GaussianFilter(features) @ values - exact) < 0.1 * np.linalg.norm(exact)


def test_the_coupling_works_both_ways():
    """Without kernels to speak of, nothing else can change a label."""
    objects, faint = np.repeat([0, 1], 50), [(1e-6, csr_array(np.ones((100, 100))))]
    probabilities = np.repeat([[0.999, 0.001], [0.001, 0.999]], 50, axis=0)
    probabilities[:2] = [0.3, 0.7], [0, 1]  # in object 0: one leans to the other class, and one is sure of it
    classes, instances = mean_field(probabilities, objects, faint, 1.2, 5)
    assert classes[:2].argmax(axis=1).tolist() == instances.argmax(axis=1)[:2].tolist() == [0, 1]
    classes, instances = mean_field(probabilities, objects, faint, 0, 5)
    assert classes[0].argmax() == 1 and instances.argmax(axis=1)[1] == 0


def test_the_beliefs_kept_grow_with_the_points_and_not_with_the_objects():
    def beliefs_per_point(side):
        places = np.random.default_rng(0).random((4 * side * side, 2)) * side
        objects = np.unique(places // 4, axis=0, return_inverse=True)[1]
        return (GaussianFilter(places) @ one_hot(objects)).nnz / len(places)

    assert beliefs_per_point(96) < 1.3 * beliefs_per_point(24)
