import numpy as np
import pytest

from midrib.partition.frames import frames_of
from midrib.partition.surroundings import SURROUNDING_DESCRIPTORS, surrounding_descriptors


def test_balls_and_columns_see_what_is_within_their_reach():
    # The segment faces east. One point is just above it, one behind and far below, and one out of reach.
    xyz = np.array([[0, 0, 0], [0, 0, 4], [-8, 0, -20], [99, 0, 50]]) + np.array([155_000.0, 6_463_000, 40])
    normals = np.array([[1, 0, 0], [0, 0, -1], [0, 0, 1], [0, 0, 1]], np.float32)
    heights, channels = np.array([21.0, 25, 1, 71]), np.array([[10.0], [4], [1], [500]])
    row = surrounding_descriptors(
        frames_of(xyz, np.arange(4, dtype=np.int32), normals), heights, channels, 1.0
    )[0]
    ball = [2, 2, 0, 0, -0.5, 0.5, 0.5]
    assert row == pytest.approx([*ball, *ball, 4, 0, 0, 25, 4, 20, 8, 25, 4, 20, 8, 25, 5])


@pytest.mark.parametrize("count", [0, 1, 2])
def test_empty_surroundings_are_finite(count):
    xyz, partition = np.eye(3)[:count] * 1000, np.zeros(count, np.int32)
    rows = surrounding_descriptors(frames_of(xyz, partition, np.zeros_like(xyz)), xyz[:, 2], xyz[:, :2], 0.1)
    assert rows.shape == (min(count, 1), len(SURROUNDING_DESCRIPTORS) + 2) and np.isfinite(rows).all()
