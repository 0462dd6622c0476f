import numpy as np
import pytest

import midrib
from midrib.errors import MidribError
from midrib.geometry.components import components
from midrib.geometry.links import links_where
from midrib.kernels import threads
from midrib.partition.regions import label_histograms, part_maxima, part_minima, part_sizes
from midrib.partition.segments import segments
from midrib.simulate import room


def segments_of_one_scale(xyz, rgb, voxel=0.03, seed=0.3):
    return segments(xyz, rgb, voxel, [seed])[0]


both = pytest.mark.parametrize("divide", [midrib.supervoxels, segments_of_one_scale])


def sheet(width=2.0, depth=2.0, spacing=0.02):
    x, y = np.meshgrid(np.arange(0, width, spacing), np.arange(0, depth, spacing))
    return np.c_[x.ravel(), y.ravel(), np.zeros(x.size)]


def purity(parts, labels):
    return label_histograms(parts, labels.astype(int), int(labels.max()) + 1).max(axis=1).sum() / len(parts)


@pytest.fixture(scope="module")
def office():
    return room(0)


def test_supervoxels_are_connected_and_about_a_seed_wide():
    xyz = sheet(3, 3)
    parts = midrib.supervoxels(xyz, None)
    count = len(part_sizes(parts))
    assert 80 <= count <= 130
    assert (part_maxima(parts, xyz) - part_minima(parts, xyz)).max() < 0.6
    neighbours = midrib.knn(xyz, 9)[0]
    assert components(links_where(neighbours, parts[neighbours] == parts[:, None]), len(xyz)).max() < count


@both
@pytest.mark.parametrize("spacing", [0.02, 0.05])
def test_borders_follow_colour_even_where_points_are_sparser_than_voxels(divide, spacing):
    xyz = sheet(spacing=spacing)
    is_red = xyz[:, 0] + 0.4 * xyz[:, 1] > 1.3
    rgb = np.where(is_red[:, None], [255, 0, 0], [0, 0, 255])
    assert purity(divide(xyz, rgb, 0.03, 0.3), is_red) > 0.995 > purity(divide(xyz, None, 0.03, 0.3), is_red)
    assert np.array_equal(divide(xyz, rgb, 0.03, 0.3), divide(xyz, rgb / 255, 0.03, 0.3))


@both
def test_borders_follow_creases_and_gaps(divide):
    floor = sheet()
    faces = [floor, floor[:, [2, 1, 0]] + [0.93, 0, 0.02], sheet(0.6) + np.array([0, 0, 0.12])]
    labels = np.repeat(np.arange(3), [len(face) for face in faces])
    assert purity(divide(np.vstack(faces), None, 0.03, 0.3), labels) > 0.985


@both
def test_neither_a_far_origin_nor_threads_change_the_result(divide, office, monkeypatch):
    for xyz, rgb in [(office.xyz.round(3), office.channels["rgb"]), (sheet(), None)]:
        parts = divide(xyz, rgb, 0.03, 0.3)
        assert np.array_equal(parts, divide(xyz + np.array([6e5, 6e6, 300]), rgb, 0.03, 0.3))
        with monkeypatch.context() as patch:
            patch.setattr(threads, "_limit", 1)
            assert np.array_equal(parts, divide(xyz, rgb, 0.03, 0.3))


@both
@pytest.mark.parametrize(
    "xyz",
    [np.empty((0, 3)), np.ones((1, 3)), np.ones((50, 3)), np.eye(3), sheet(5, 0.01), 100 * sheet(0.2, 0.2)],
    ids=["empty", "one", "copies", "three", "line", "sparse"],
)
def test_every_point_of_a_degenerate_cloud_gets_a_part(divide, xyz):
    parts = divide(xyz, np.zeros_like(xyz))
    assert parts.dtype == np.int32
    assert part_sizes(parts).sum() == len(xyz)


@both
def test_a_stray_point_stays_alone(divide):
    parts = divide(np.vstack([sheet(), [1e6, 0, 0]]), None)
    assert part_sizes(parts)[parts[-1]] == 1


@both
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"voxel": 0}, "voxel must"),
        ({"voxel": 1, "seed": 0.5}, "at most seed"),
        ({"voxel": 1e-30}, "too small"),
        ({"seed": np.nan}, "seed of nan"),
        ({"rgb": np.zeros((2, 3))}, "2 colours for 3 points"),
        ({"xyz": np.full((3, 3), np.nan)}, "NaN"),
    ],
)
def test_bad_arguments_are_named(divide, arguments, cause):
    with pytest.raises(MidribError, match=cause):
        divide(**{"xyz": np.eye(3), "rgb": None} | arguments)


def test_segments_are_unions_of_supervoxels(office):
    rgb = office.channels["rgb"]
    small = midrib.supervoxels(office.xyz, rgb, 0.06, 0.24)
    _, large = segments(office.xyz, rgb, 0.06, [0.12, 0.24])
    assert np.array_equal(part_minima(small, large), part_maxima(small, large))
    assert large.max() < 0.7 * small.max()
    assert purity(large, office.labels) > 0.9


@pytest.mark.parametrize("scale", [1, 16])
def test_one_threshold_merges_planes_and_keeps_a_step_at_any_scale(scale):
    xyz = sheet()
    is_raised = xyz[:, 0] > 0.99
    xyz[is_raised, 2] += 0.04
    (parts,) = segments(scale * xyz, None, scale * 0.03, [scale * 0.12])
    assert purity(parts, is_raised) > 0.98
    assert np.sort(part_sizes(parts))[-2:].sum() > 0.85 * len(xyz)


def test_a_tiny_segment_joins_a_neighbour():
    xyz = sheet(spacing=0.05)
    rgb = np.zeros_like(xyz)
    rgb[820] = 1
    assert segments(xyz, rgb, 0.05, [0.05])[0].max() == 0


def test_a_negative_threshold_is_refused():
    with pytest.raises(MidribError, match="threshold"):
        segments(np.eye(3), None, 1, [2], threshold=-1)
