import numpy as np
import pytest

import midrib
from midrib.simulate import BUILT_TOWN_CLASSES, TOWN_CLASSES, room, town


def facing(cloud, scene, **options):
    normals = midrib.orient_normals(cloud.xyz, midrib.estimate_normals(cloud.xyz), scene, **options)
    return np.einsum("ij,ij->i", normals, cloud.channels["normal"]) > 0


def sphere():
    points = np.random.default_rng(0).normal(size=(4000, 3))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def test_normals_are_the_least_principal_axis():
    xyz = np.random.default_rng(0).random((2000, 3)) * [5, 5, 1] + 5e6
    around = xyz[midrib.knn(xyz, 16)[0]]
    around -= around.mean(axis=1, keepdims=True)
    expected = np.linalg.eigh(around.transpose(0, 2, 1) @ around)[1][:, :, 0]
    np.testing.assert_allclose(np.abs((midrib.estimate_normals(xyz) * expected).sum(axis=1)), 1, atol=1e-5)


@pytest.mark.parametrize("direction", [(0, 0, 0), (1, 0, 0), (0, 0, 1), (1, 2, 3)])
@pytest.mark.parametrize("count", [1, 2, 50])
def test_points_on_a_line_or_one_place_get_unit_normals(direction, count):
    xyz = np.outer(np.arange(count), direction)
    normals = midrib.orient_normals(xyz, midrib.estimate_normals(xyz))
    np.testing.assert_allclose(np.linalg.norm(normals, axis=1), 1, atol=1e-6)
    np.testing.assert_allclose(normals @ np.ptp(xyz, axis=0), 0, atol=1e-3)


@pytest.mark.parametrize("seed", range(10, 14))
def test_built_surfaces_of_the_simulated_town_face_out(seed):
    cloud = town(seed)
    built = np.isin(cloud.labels, [TOWN_CLASSES.index(name) for name in BUILT_TOWN_CLASSES])
    assert facing(cloud, "outdoor")[built].mean() >= 0.98


@pytest.mark.parametrize("seed", range(10, 14))
def test_surfaces_of_the_simulated_rooms_face_in(seed):
    assert facing(room(seed), "indoor").mean() >= 0.98


@pytest.mark.parametrize("method", ["free_space", "spanning_tree"])
@pytest.mark.parametrize(("scene", "outwards"), [("outdoor", 1), ("indoor", -1)])
@pytest.mark.parametrize("radius", [0.05, 300])
def test_a_closed_shell_faces_out_outdoors_and_in_indoors(method, scene, outwards, radius):
    flipped = sphere() * np.random.default_rng(1).choice([-1, 1], (4000, 1))
    normals = midrib.orient_normals(radius * sphere(), flipped, scene, method)
    np.testing.assert_allclose(normals, outwards * sphere(), atol=1e-6)


def test_a_street_front_without_a_roof_faces_the_street():
    u, v = np.random.default_rng(0).random((2, 9000))
    street, near, far = (
        np.c_[30 * u, 10 * v, 0 * u],
        np.c_[30 * u, 0 * u, 6 * v],
        np.c_[30 * u, 0 * u + 10, 6 * v],
    )
    xyz = np.vstack([street, near, far])
    cloud = midrib.Cloud(xyz, {"normal": np.repeat([[0, 0, 1], [0, 1, 0], [0, -1, 0]], 9000, axis=0)})
    assert facing(cloud, "outdoor").mean() > 0.995


def test_orientation_leaves_its_input_alone_and_missing_normals_zero():
    normals = -sphere().astype(np.float32)
    normals[:5] = np.nan
    before = normals.copy()
    oriented = midrib.orient_normals(sphere(), normals)
    np.testing.assert_array_equal(normals, before)
    assert not oriented[:5].any()
    np.testing.assert_allclose(oriented[5:], sphere()[5:], atol=1e-6)


def test_orientation_names_bad_input():
    with pytest.raises(midrib.MidribError, match="scene must be outdoor or indoor"):
        midrib.orient_normals(sphere(), sphere(), "space")
    with pytest.raises(midrib.MidribError, match="3 normals for 4000 points"):
        midrib.orient_normals(sphere(), sphere()[:3])
