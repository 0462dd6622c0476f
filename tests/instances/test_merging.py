import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from midrib.instances.merging import Window, merged_windows
from midrib.instances.parts import connected_parts, fragment_sizes, without_fragments
from midrib.instances.stitching import Stitcher
from midrib.models.blocks import covering_blocks
from midrib.pipeline.instance_labels import true_instances


def windows_over(points, truth, seed):
    rng = np.random.default_rng(seed)
    for rows in covering_blocks(points, 300, rng.permutation(len(points)), 0.3):
        clusters = np.unique(truth[rows], return_inverse=True)[1]
        yield Window(rows, rng.permutation(clusters.max() + 1)[clusters])


@pytest.mark.parametrize("seed", range(4))
def test_objects_far_longer_than_a_window_get_one_id_though_a_window_lumps_them(seed):
    points = (np.random.default_rng(seed).random((4000, 3)) * [40, 3, 0]).astype(np.float32)
    truth = points[:, 1].astype(int) + 3 * (points[:, 0] > 25)
    windows = list(windows_over(points, truth, seed))
    assert adjusted_rand_score(merged_windows(windows, 4000), truth) == 1
    windows.append(Window(windows[0].rows[::-1], np.zeros(300, int)))
    merged = merged_windows(windows, 4001)
    assert adjusted_rand_score(merged[:-1], truth) > 0.95 and merged[-1] == -1


def test_tiles_join_what_they_agree_on_and_nothing_else():
    """Along a line: a floor over three tiles, and two chairs that touch exactly at a border."""
    truth = np.where(np.arange(300) % 2, 0, np.where(np.arange(300) < 100, 1, 2))
    stitcher, provisional = Stitcher(), []
    for start in 0, 100, 200:
        rows = np.arange(max(0, start - 30), min(300, start + 130))
        instances = np.unique(truth[rows], return_inverse=True)[1]
        provisional.append(stitcher.add(instances, truth[rows].clip(0, 1), rows, rows // 100 == start // 100))
    final = stitcher.final_ids(np.split(np.concatenate(provisional), [7, 250]))[np.concatenate(provisional)]
    assert adjusted_rand_score(final, truth) == 1 and set(final) == {1, 2, 3}


def line(*xs):
    return np.outer(np.concatenate(xs), [1.0, 0, 0])


def test_connected_parts_keep_to_a_class_and_stop_at_a_gap():
    xyz = line(np.arange(0, 20, 0.01), np.arange(24, 30.0))
    labels = np.where(xyz[:, 0] < 10, 0, 1)
    labels[-1] = -1
    assert connected_parts(xyz, labels, 1).tolist() == [0] * 1000 + [1] * 1000 + [2] * 5 + [-1]


def test_true_instances_take_the_files_ids_unless_they_say_nothing():
    xyz, labels = line([0, 1, 2, 3, 50, np.nan]), np.array([0, 0, 1, 1, 1, 1])
    ids = np.array([2**40, 7, 7, -1, 7, 7])
    assert true_instances({"instance": ids}, labels, xyz, 1).tolist() == [2, 0, 1, -1, 1, -1]
    for truth in {}, {"instance": 0 * ids}:
        assert true_instances(truth, labels, xyz, 1).tolist() == [0, 0, 1, 1, 2, -1]


def test_a_fragment_joins_a_neighbour_of_its_class_or_is_no_instance():
    points = line(np.arange(12.0), [40])
    instances, labels = np.array([0] * 10 + [1, 2, 3]), np.array([0] * 11 + [1, 0])
    sizes = fragment_sizes([(np.repeat([0, 1, 2], [10, 6, 8]), np.repeat([0, 1], [16, 8]))], 3)
    assert sizes.tolist() == [2, 2, 0]
    assert without_fragments(instances, labels, points, sizes, 1).tolist() == [0] * 11 + [-1, -1]
