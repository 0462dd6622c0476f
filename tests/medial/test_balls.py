import numpy as np
import pytest

import midrib
from midrib.simulate import town

GRID = np.indices((41, 41)).reshape(2, -1).T / 10  # 4 m square


def brute_force(xyz, direction, row, radius, planar_deg, preserve_deg):
    """The published iteration, word for word, in float64. Return the radius and the point touched."""
    p, touched = xyz[row], -1
    for iteration in range(30):
        distances = np.linalg.norm(xyz - (p + radius * direction), axis=1)
        q = distances.argmin()
        chord = np.linalg.norm(xyz[q] - p)
        if distances[q] >= radius - 1e-5 or chord == 0:
            break
        proposal = chord**2 / (2 * direction @ (xyz[q] - p))
        separation = np.degrees(2 * np.arcsin(min(1, chord / (2 * proposal))))
        if separation < planar_deg if iteration == 0 else separation < preserve_deg and proposal > chord:
            break
        radius, touched = proposal, q
    return radius, touched


@pytest.mark.parametrize("settings", [(40, 32, 20), (200, 34.4, 28.6), (5, 0, 0), (20, 70, 90)])
def test_balls_match_brute_force(settings):
    xyz = town(0, 24).xyz
    normals = midrib.estimate_normals(xyz).astype(float)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    rows = np.arange(0, len(xyz), 50)
    for balls, sign in zip(midrib.medial_axis(xyz, normals, *settings), (-1, 1), strict=True):
        radii, touched = np.array([brute_force(xyz, sign * normals[row], row, *settings) for row in rows]).T
        # float32 may break a near tie the other way.
        same = balls.touched[rows] == touched
        assert same.mean() >= 0.99
        np.testing.assert_allclose(balls.radius[rows][same], radii[same], rtol=1e-3)


def test_sphere():
    normals = np.random.default_rng(0).normal(size=(2000, 3))
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    middle = np.array([650_000, 6_000_000, 300])
    inside, outside = midrib.medial_axis(middle + 3 * normals, normals, radius=40)
    np.testing.assert_allclose(inside.radius, 3, atol=1e-3)
    np.testing.assert_allclose(inside.centre - middle, 0, atol=1e-3)
    assert inside.valid.all()
    assert not outside.valid.any()
    assert (outside.radius == 40).all()
    assert not (outside.separation.any() or outside.bisector.any() or outside.spokes[:, 1].any())


def test_slab():
    xyz = np.vstack([np.c_[GRID, np.zeros(len(GRID))], np.c_[GRID, np.ones(len(GRID))]])
    normals = np.repeat([[0, 0, -1], [0, 0, 1]], len(GRID), axis=0)
    inside, outside = midrib.medial_axis(xyz, normals, radius=10)
    np.testing.assert_allclose(inside.radius, 0.5, atol=1e-5)
    np.testing.assert_allclose(inside.centre[:, 2], 0.5, atol=1e-5)
    np.testing.assert_allclose(inside.separation, 180, atol=0.01)
    np.testing.assert_allclose(inside.spokes, np.stack([normals, -normals], axis=1) / 2, atol=1e-5)
    assert not inside.bisector.any()
    assert not outside.valid.any()


def test_cylinder():
    angle, z = GRID[:, 0] / 4.1 * 2 * np.pi, GRID[:, 1]
    normals = np.c_[np.cos(angle), np.sin(angle), 0 * z]
    inside = midrib.medial_axis(0.7 * normals + np.outer(z, [0, 0, 1]), normals, radius=10).interior
    np.testing.assert_allclose(inside.radius, 0.7, atol=1e-4)
    np.testing.assert_allclose(inside.centre, np.outer(z, [0, 0, 1]), atol=1e-4)


@pytest.mark.parametrize("opening_deg", [40, 90, 120])
def test_wedge(opening_deg):
    half = np.radians(opening_deg / 2)
    along, z = GRID[GRID[:, 0] > 0].T
    face = np.c_[along * np.cos(half), along * np.sin(half), z]
    normal = [-np.sin(half), np.cos(half), 0]
    mirror = np.array([1, -1, 1])
    normals = np.repeat([normal, normal * mirror], len(face), axis=0)
    inside = midrib.medial_axis(np.vstack([face, face * mirror]), normals, radius=20).interior
    np.testing.assert_allclose(inside.radius, np.tile(along, 2) * np.tan(half), rtol=1e-4)
    np.testing.assert_allclose(inside.separation, 180 - opening_deg, atol=0.01)
    np.testing.assert_allclose(inside.bisector - [-1, 0, 0], 0, atol=1e-3)
    np.testing.assert_allclose(inside.centre[:, 1], 0, atol=1e-4)


def test_the_planar_rule_keeps_noise_from_shrinking_open_ground():
    xyz = np.c_[GRID, np.random.default_rng(0).normal(0, 0.003, len(GRID))]
    up = np.tile([0, 0, 1], (len(xyz), 1))
    assert midrib.medial_axis(xyz, up, 40, planar_deg=0).exterior.valid.mean() > 0.9
    assert not midrib.medial_axis(xyz, up, 40, planar_deg=32).exterior.valid.any()


def test_the_preserve_rule_returns_the_last_ball_before_the_noise():
    xyz = np.array([[0, 0, 0], [0, 0, 2], [0.1, 0, 0.01]])
    up = np.tile([0, 0, 1], (3, 1))
    assert midrib.medial_axis(xyz, up, 40, preserve_deg=20).exterior.radius[0] == pytest.approx(1)
    assert midrib.medial_axis(xyz, up, 40, preserve_deg=0).exterior.radius[0] == pytest.approx(0.505)


def test_points_without_a_normal_and_copies_stay_finite():
    xyz = np.array([[0, 0, 0], [0, 0, 0], [0, 0, 2], [0, 0, 2]])
    outside = midrib.medial_axis(xyz, [[0, 0, 5], [0, 0, 1], [0, 0, 0], [np.nan] * 3], 40).exterior
    assert outside.radius.tolist() == [1, 1, 40, 40]
    assert outside.valid.tolist() == [True, True, False, False]
    assert all(np.isfinite(part).all() for part in (outside.centre, outside.separation, outside.spokes))


def test_the_initial_radius_follows_the_spacing():
    xyz, up = np.c_[GRID, np.zeros(len(GRID))], np.tile([0, 0, 1], (len(GRID), 1))
    assert midrib.medial_axis(xyz, up).exterior.radius[0] == pytest.approx(6.4, rel=0.1)
    assert midrib.medial_axis(10 * xyz, up).exterior.radius[0] == pytest.approx(64, rel=0.1)


@pytest.mark.parametrize("settings", [{"radius": 0}, {"radius": np.nan}, {"planar_deg": 200}])
def test_bad_settings_are_named(settings):
    with pytest.raises(midrib.MidribError, match=next(iter(settings))):
        midrib.medial_axis(np.eye(3), np.eye(3), **settings)
