import numpy as np
import pytest

from midrib.errors import MidribError
from midrib.partition.descriptors import GEOMETRIC_DESCRIPTORS, channel_descriptors, geometric_descriptors
from midrib.partition.frames import frames_of
from midrib.partition.pairs import MOST_PAIRS, PAIR_MEASURES, segment_pairs

FAR_AWAY = np.array([155_000.0, 6_463_000.0, 40.0])
UP, EAST, NORTH = (0, 0, 1), (1, 0, 0), (0, 1, 0)


def lattice(x, y, z):
    return np.stack(np.meshgrid(x, y, z), axis=-1).reshape(-1, 3).astype(float)


def scene(*segments):
    """Return the xyz, partition and normals of segments given as points and one normal each."""
    partition = np.repeat(np.arange(len(segments), dtype=np.int32), [len(points) for points, _ in segments])
    normals = np.array([normal for _, normal in segments], np.float32)[partition]
    return np.vstack([points for points, _ in segments]) + FAR_AWAY, partition, normals


def described(xyz, partition, normals):
    rows = geometric_descriptors(frames_of(xyz, partition, normals), xyz[:, 2] - FAR_AWAY[2])
    return [dict(zip(GEOMETRIC_DESCRIPTORS, row, strict=True)) for row in rows]


def measured(pairs):
    rows = [dict(zip(PAIR_MEASURES, row, strict=True)) for row in pairs.measures]
    return dict(zip(map(tuple, pairs.edges.tolist()), rows, strict=True))


def test_a_turned_box_has_its_own_sides():
    turn = np.array([[0.8, 0.6, 0], [-0.6, 0.8, 0], [0, 0, 1]])
    [box] = described(*scene((lattice([0, 4], [0, 2], [1, 1.5]) @ turn, UP)))
    assert box == pytest.approx(
        {
            "tilt_deg": 0,
            "normal_spread_deg": 0,
            "lowest": 1,
            "highest": 1.5,
            "width": 4,
            "height": 0.5,
            "depth": 2,
            "vertical_area": 2,
            "horizontal_area": 8,
            "vertical_elongation": 0.125,
            "horizontal_elongation": 0.5,
            "thickness": 0.25,
        },
        abs=1e-4,
    )


def test_tilt_tells_floors_from_walls_and_ceilings():
    level, upright = lattice([0, 1], [0, 1], [0]), lattice([0], [0, 1], [0, 1])
    rows = described(*scene((level, UP), (upright, EAST), (level, (0, 0, -1))))
    assert [row["tilt_deg"] for row in rows] == pytest.approx([0, 90, 180])


def test_the_angles_of_normals_are_averaged_on_the_circle():
    xyz, partition, normals = scene((lattice([0, 1], [0, 1], [0]), UP))
    normals[:2] = EAST
    [row] = described(xyz, partition, normals)
    assert row["tilt_deg"] == pytest.approx(45)
    assert row["normal_spread_deg"] == pytest.approx(np.degrees(np.sqrt(np.log(2))))


def test_channels_give_means_and_then_deviations():
    channels = np.array([[10, 60_000], [7, 7], [30, 60_002]], np.uint16)
    rows = channel_descriptors(np.array([0, 1, 0], np.int32), channels)
    np.testing.assert_allclose(rows, [[20, 60_001, 10, 1], [7, 7, 0, 0]])


def test_pair_measures_are_signed_and_in_units_of_the_distance():
    steps = [0, 0.5, 1]
    floor, wall = lattice(steps, steps, [0]), lattice([1.5], steps, [0.25, 0.75])
    side, remote = lattice([0.5, 0.75], [-0.5], [0.5, 1]), lattice([9], steps, steps)
    pairs = measured(
        segment_pairs(*scene((floor, UP), (wall, EAST), (side, NORTH), (remote, EAST)), 2.0, 0.1)
    )
    assert set(pairs) == {(a, b) for a in range(3) for b in range(3) if a != b}
    assert list(pairs[1, 0].values())[:3] == pytest.approx([0.25 / 2, -0.5 / 2, 90])
    assert list(pairs[0, 1].values())[:3] == pytest.approx([-0.5 / 2, 0.25 / 2, -90])
    assert list(pairs[2, 1].values()) == pytest.approx([-0.75 / 2, 0.5 / 2, 0, 90, 90])
    assert pairs[1, 2]["horizontal_angle_deg"] == pytest.approx(-90)
    assert pairs[0, 2]["candidate_tilt_deg"] == 0


def test_horizontal_angles_take_the_short_way_round():
    pairs = segment_pairs(*scene(([[0, 0, 0]], (-1, 1, 0)), ([[1, 0, 0]], (-1, -1, 0))), 2.0, 0.1)
    assert measured(pairs)[1, 0]["horizontal_angle_deg"] == pytest.approx(90)


def test_a_crowded_segment_keeps_its_nearest_candidates():
    places = np.random.default_rng(0).random((300, 3))
    edges = segment_pairs(*scene(*(([place], UP) for place in places)), 0.3, 1e-3).edges
    assert edges.dtype == np.int32 and (np.diff(edges[:, 1]) >= 0).all()
    counts = np.bincount(edges[:, 1])
    assert counts.min() < counts.max() == MOST_PAIRS
    for target, place in enumerate(places):
        distances = np.linalg.norm(places - place, axis=1)
        nearest = np.argsort(distances)[1 : MOST_PAIRS + 1]
        assert set(edges[edges[:, 1] == target, 0]) == set(nearest[distances[nearest] < 0.3])


@pytest.mark.parametrize("partition", [[], [0], [0, 0, 0], [0, 1, 2], [0, 0, 1]])
@pytest.mark.parametrize("step", [0, 0.1, 50])
@pytest.mark.parametrize("normal", [UP, (0, 0, 0), (np.nan,) * 3])
def test_degenerate_clouds_give_finite_results(partition, step, normal):
    partition = np.array(partition, np.int32)
    parts, count = partition.max(initial=-1) + 1, len(partition)
    xyz, normals = FAR_AWAY + step * np.arange(count)[:, None], np.tile(np.float32(normal), (count, 1))
    unary = np.c_[
        geometric_descriptors(frames_of(xyz, partition, normals), xyz[:, 2]),
        channel_descriptors(partition, xyz),
    ]
    edges, measures = segment_pairs(xyz, partition, normals, 1.0, 0.1)
    pairs = parts * (parts - 1) * (step < 1)
    assert unary.shape == (parts, 18) and np.isfinite(unary).all()
    assert edges.shape == (pairs, 2) and measures.shape == (pairs, len(PAIR_MEASURES))
    assert np.isfinite(measures).all()


def test_bad_input_is_refused():
    xyz, partition, normals = scene((lattice([0, 1], [0], [0]), UP))
    with pytest.raises(MidribError, match="positive lengths"):
        segment_pairs(xyz, partition, normals, 1.0, 0.0)
    with pytest.raises(MidribError, match="partition has 1 points"):
        segment_pairs(xyz, partition[:1], normals, 1.0, 0.1)
