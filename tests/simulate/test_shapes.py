import numpy as np
import pytest

from midrib.simulate.scene import Scene
from midrib.simulate.shapes import Foliage, Frame


def scene_of(shape):
    scene = Scene(np.random.default_rng(0), {"thing": [(0.5, 0.5, 0.5)]}, spacing=0.05)
    scene.add("thing", shape)
    return scene


def test_a_turned_box_is_sampled_at_the_spacing_with_outward_normals():
    box = Frame(np.array([5.0, 6, 7]), heading_deg=30).block(1, 2, (0, 3))
    points, normals = box.sample(np.random.default_rng(0), 0.05)
    assert len(points) == pytest.approx(22 / 0.05**2, rel=0.03)
    assert ((points - box.centre) * normals).sum(axis=1).min() == pytest.approx(0.5)


def test_a_box_hides_what_is_inside_and_behind_it():
    scene = scene_of(Frame(np.zeros(3)).block(2, 2, (-1, 1)))
    before, on, inside, behind, beside = (-2, 0, 0), (-1, 0, 0), (0, 0, 0), (3, 0, 0), (3, 4, 0)
    visible = scene.in_sight(np.array([-5.0, 0, 0]), np.array([before, on, inside, behind, beside]))
    assert visible.tolist() == [True, True, False, False, True]


def test_foliage_dims_rays_exponentially():
    scene = scene_of(Foliage(np.zeros(3), np.array([1.0, 2, 3]), free_path=1.5))
    visible = scene.in_sight(np.array([-9.0, 0, 0]), np.tile([9.0, 0, 0], (5000, 1)))
    assert visible.mean() == pytest.approx(np.exp(-2 / 1.5), abs=0.02)
