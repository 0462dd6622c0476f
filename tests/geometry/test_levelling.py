import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from midrib.errors import MidribError
from midrib.geometry.levelling import estimate_up, floor_level
from midrib.simulate import ROOM_CLASSES, room, town

Z = np.array([0.0, 0.0, 1.0])
FAR = np.array([6e5, 6e6, 300])
HINT = np.array([0.0, 0.28, 0.96])


def degrees_between(u, v):
    return np.degrees(np.arccos(np.clip(u @ v, -1, 1)))


def plane(count=4000):
    return np.random.default_rng(0).random((count, 3)) * [4, 4, 0]


@pytest.fixture(scope="module")
def scenes():
    return {"indoor": room(1), "outdoor": town(1)}


@pytest.mark.parametrize("scene", ["indoor", "outdoor"])
def test_any_rotation_of_a_whole_scene_is_recovered(scenes, scene):
    for turn in [*Rotation.random(4, random_state=0), Rotation.from_euler("x", 180, degrees=True)]:
        assert degrees_between(estimate_up(turn.apply(scenes[scene].xyz), scene), turn.apply(Z)) < 1


def test_the_tilt_of_a_partial_view_is_refined(scenes):
    xyz = scenes["indoor"].xyz
    corner = xyz[(xyz < np.median(xyz, axis=0)).all(axis=1)]
    turn = Rotation.from_rotvec([20, -20, 0], degrees=True)
    assert degrees_between(estimate_up(turn.apply(corner), "indoor", Z), turn.apply(Z)) < 1


def test_one_wall_corrects_the_hint_only_across_itself():
    wall = plane()[:, [2, 0, 1]]
    assert degrees_between(estimate_up(wall, "indoor", HINT + np.array([0.3, 0, 0])), HINT) < 0.1


@pytest.mark.parametrize("scene", ["indoor", "outdoor"])
def test_a_bare_plane_keeps_its_upper_side_up(scene):
    turn = Rotation.from_euler("y", 40, degrees=True)
    assert degrees_between(estimate_up(turn.apply(plane()), scene), turn.apply(Z)) < 0.1


@pytest.mark.parametrize(
    "xyz",
    [
        np.empty((0, 3)),
        np.ones((1, 3)),
        np.ones((50, 3)),
        np.outer(np.arange(500), [0.01, 0.02, 0.005]),
        np.random.default_rng(0).normal(size=(5000, 3)),
    ],
    ids=["empty", "one", "copies", "line", "blob"],
)
def test_the_hint_stands_where_nothing_decides(xyz):
    np.testing.assert_allclose(estimate_up(xyz, "indoor", 2 * HINT), HINT)
    np.testing.assert_allclose(estimate_up(xyz, "outdoor"), Z)
    assert np.isfinite(floor_level(xyz, Z))


def test_a_far_origin_and_a_stray_point_change_nothing(scenes):
    xyz = Rotation.random(random_state=1).apply(scenes["indoor"].xyz)
    up = estimate_up(xyz, "indoor")
    assert degrees_between(estimate_up(xyz + FAR, "indoor"), up) < 0.01
    few = xyz[:15_000]  # all of these are sampled
    assert degrees_between(estimate_up(np.vstack([few, [1e6, 0, 0]]), "indoor"), up) < 0.5


def test_the_floor_is_found_above_reflections(scenes):
    office, turn = scenes["indoor"], Rotation.random(random_state=2)
    floor = np.median(office.xyz[office.labels == ROOM_CLASSES.index("floor"), 2])
    reflections = office.xyz[::50] * [1, 1, -1] + 2 * floor * Z
    xyz, up = turn.apply(np.vstack([office.xyz, reflections])) + FAR, turn.apply(Z)
    assert floor_level(xyz, up) - FAR @ up == pytest.approx(floor, abs=0.01)


def test_a_table_is_not_taken_for_an_unseen_floor():
    xyz = np.vstack([plane()[:, [2, 0, 1]], plane() + 0.75 * Z])
    assert floor_level(xyz, Z) == pytest.approx(0, abs=0.1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"scene": "cave"}, "indoor or outdoor"),
        ({"hint": np.zeros(3)}, "hint must"),
        ({"xyz": np.zeros((5, 2))}, "shape"),
        ({"xyz": np.full((5, 3), np.nan)}, "NaN"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(MidribError, match=cause):
        estimate_up(**{"xyz": plane(10), "scene": "indoor"} | arguments)
