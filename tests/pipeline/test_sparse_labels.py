import numpy as np
import pytest

from midrib.pipeline.sparse_labels import label_sources, with_labels_hidden


def test_hiding_follows_the_seed_and_the_cloud():
    labels = np.arange(100_000) % 5
    left, *others = (
        with_labels_hidden(labels, 0.01, *key) for key in [(0, "a"), (0, "a"), (1, "a"), (0, "b")]
    )
    assert (left >= 0).mean() == pytest.approx(0.01, rel=0.1) and (left == labels)[left >= 0].all()
    assert [np.array_equal(left, other) for other in others] == [True, False, False]


def test_a_label_that_thinning_dropped_goes_to_the_unlabelled_point_beside_it():
    xyz = np.outer([0, 0.1, 5, 5.1, 9, 11, np.nan], [1, 0, 0])
    labels, kept = np.array([-1, 3, 1, 2, -1, 4, 4]), np.array([0, 2, 4])
    assert label_sources(xyz, labels, kept, 1).tolist() == [1, 2, 4]
    assert label_sources(xyz, 0 * labels - 1, kept, 1).tolist() == [0, 2, 4]
