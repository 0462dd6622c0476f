from functools import cache

import numpy as np
import pytest
from scipy.spatial import KDTree

from midrib.errors import MidribError
from midrib.simulate import BUILT_TOWN_CLASSES, ROOM_CLASSES, TOWN_CLASSES, room, town

CLASSES = {town: TOWN_CLASSES, room: ROOM_CLASSES}
both_scenes = pytest.mark.parametrize("simulate", [town, room])


@cache
def whole(simulate):
    return simulate(0)


def small(simulate, seed):
    return town(seed, size=24) if simulate is town else room(seed, spacing=0.1)


def part(simulate, *names):
    cloud = whole(simulate)
    return cloud[np.isin(cloud.labels, [CLASSES[simulate].index(name) for name in names])]


def local_planes(xyz):
    """Return the normal and the thickness of each point's neighbourhood."""
    patches = xyz[KDTree(xyz).query(xyz, 12)[1]]
    patches -= patches.mean(axis=1, keepdims=True)
    variances, axes = np.linalg.eigh(patches.transpose(0, 2, 1) @ patches / 12)
    return axes[:, :, 0], np.sqrt(np.abs(variances[:, 0]))


def distance_in_plan(xyz, cloud):
    return KDTree(cloud.xyz[:, :2]).query(xyz[:, :2])[0]


@both_scenes
def test_a_seed_fixes_the_cloud(simulate):
    first, again, other = (small(simulate, seed) for seed in (1, 1, 2))
    assert np.array_equal(first.xyz, again.xyz)
    assert np.array_equal(first.channels["rgb"], again.channels["rgb"])
    assert np.array_equal(first.instances, again.instances)
    assert not np.array_equal(first.xyz[:10], other.xyz[:10])


@both_scenes
@pytest.mark.parametrize("seed", range(5))
def test_small_scenes_hold_every_class(simulate, seed):
    assert np.unique(small(simulate, seed).labels).tolist() == list(range(len(CLASSES[simulate])))


@both_scenes
def test_the_cloud_is_well_formed(simulate):
    cloud = whole(simulate)
    rgb, normals = cloud.channels["rgb"], cloud.channels["normal"]
    assert 35_000 < len(cloud) < 70_000
    assert rgb.dtype == normals.dtype == np.float32
    assert 0 <= rgb.min() < rgb.max() <= 1
    assert np.allclose(np.linalg.norm(normals, axis=1), 1, atol=1e-5)
    assert len(set(zip(cloud.instances, cloud.labels, strict=True))) == len(set(cloud.instances))


@both_scenes
def test_order_does_not_reveal_the_class(simulate):
    labels = whole(simulate).labels
    by_chance = ((np.bincount(labels) / len(labels)) ** 2).sum()
    assert (labels[1:] == labels[:-1]).mean() == pytest.approx(by_chance, abs=0.01)


@both_scenes
def test_colour_alone_does_not_give_the_class(simulate):
    known, unknown = whole(simulate), small(simulate, 1)
    nearest = KDTree(known.channels["rgb"]).query(unknown.channels["rgb"])[1]
    assert (known.labels[nearest] == unknown.labels).mean() < 0.6


@pytest.mark.parametrize(("simulate", "names"), [(town, BUILT_TOWN_CLASSES), (room, ROOM_CLASSES)])
def test_true_normals_agree_with_the_local_surface(simulate, names):
    cloud = part(simulate, *names)
    agreement = np.abs((local_planes(cloud.xyz)[0] * cloud.channels["normal"]).sum(axis=1))
    assert (agreement > np.cos(np.radians(15))).mean() > 0.7


def test_the_town_is_georeferenced_and_its_terrain_slopes_and_undulates():
    xyz = part(town, "ground", "grass").xyz
    assert xyz[:, :2].min() > 1e5
    xyz = xyz - xyz.mean(axis=0)
    slope = np.linalg.lstsq(xyz[:, :2], xyz[:, 2])[0]
    assert np.linalg.norm(slope) > 0.02
    assert (xyz[:, 2] - xyz[:, :2] @ slope).std() > 0.15


def test_roughness_grows_from_paving_to_lawn_to_tree():
    paving, lawn, tree = (np.median(local_planes(part(town, n).xyz)[1]) for n in ("ground", "grass", "tree"))
    assert 1.2 * paving < lawn < tree / 2


def test_facades_face_out_of_their_buildings():
    facade, roof = part(town, "facade"), part(town, "roof")
    step = 1.5 * facade.channels["normal"]
    assert (distance_in_plan(facade.xyz - step, roof) < 0.4).mean() > 0.9
    assert (distance_in_plan(facade.xyz + step, roof) < 0.4).mean() < 0.2


def test_there_is_no_ground_inside_buildings():
    facade = part(town, "facade")
    indoors = facade.xyz - 1.5 * facade.channels["normal"]
    assert (distance_in_plan(indoors, part(town, "ground", "grass")) > 0.5).mean() > 0.9


def test_floor_walls_and_ceiling_face_into_the_room():
    shell = part(room, "floor", "wall", "ceiling")
    inwards = ((shell.xyz.mean(axis=0) - shell.xyz) * shell.channels["normal"]).sum(axis=1)
    assert (inwards > 0).mean() > 0.98  # the rest line the openings


@pytest.mark.parametrize(("front", "hidden"), [("board", "wall"), ("sofa", "floor")])
def test_furniture_hides_what_is_behind_it(front, hidden):
    front, hidden = part(room, front), part(room, hidden)
    normals = hidden.channels["normal"]
    parallel = front[(front.channels["normal"] @ normals[::50].T).max(axis=1) > 0.999]
    nearest = KDTree(hidden.xyz).query(parallel.xyz)[1]
    offsets = parallel.xyz - hidden.xyz[nearest]
    sideways = np.linalg.norm(np.cross(offsets, normals[nearest]), axis=1)
    assert np.median(sideways) > 0.06


def test_chairs_touch_each_other_and_the_table_yet_keep_their_own_ids():
    chairs = part(room, "chair")
    pairs = KDTree(chairs.xyz).query_pairs(0.04, output_type="ndarray")
    assert (chairs.instances[pairs[:, 0]] != chairs.instances[pairs[:, 1]]).any()
    assert KDTree(part(room, "table").xyz).query(chairs.xyz)[0].min() < 0.04
    for chair in np.unique(chairs.instances):
        assert np.ptp(chairs.xyz[chairs.instances == chair, 2]) > 0.6


def test_impossible_sizes_are_refused():
    with pytest.raises(MidribError, match="at least 24 m"):
        town(0, size=10)
    with pytest.raises(MidribError, match="must be positive"):
        room(0, spacing=0)
