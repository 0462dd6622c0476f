import numpy as np
import pytest

from midrib.geometry.ground import height_above_ground
from midrib.simulate import ROOM_CLASSES, room, town

TERRAINS = {
    "flat": lambda x, y: 0 * x,
    "steep": lambda x, y: x + 0.3 * y,
    "hill": lambda x, y: 15 * np.exp(-((x - 50) ** 2 + (y - 30) ** 2) / 800),
    "valley": lambda x, y: 0.4 * abs(x - 60),
    "ridge": lambda x, y: -0.4 * abs(x - 60),
}


@pytest.mark.parametrize("terrain", TERRAINS)
def test_heights_survive_slopes_a_building_and_low_noise(terrain):
    rng = np.random.default_rng(0)
    x, y = rng.uniform(0, 100, (2, 100_000))
    roof = (abs(x - 25) < 10) & (abs(y - 75) < 10)
    noise = ~roof & ((rng.random(len(x)) < 0.005) | (np.hypot(x - 80, y - 20) < 1))
    truth = 7.0 * roof - noise * rng.uniform(1.5, 8, len(x))
    xyz = np.c_[
        x + 650_000, y + 6_000_000, 400 + TERRAINS[terrain](x, y) + truth + rng.normal(0, 0.02, len(x))
    ]

    error = np.abs(height_above_ground(xyz, 0.3) - truth)
    assert np.quantile(error[~roof], 0.99) < 0.3
    assert np.median(error[roof]) < 0.5


def test_the_simulated_town_stands_on_its_paving():
    cloud = town(10)
    heights = height_above_ground(cloud.xyz, 0.3)
    assert np.quantile(np.abs(heights[cloud.labels == 0]), 0.98) < 0.2
    assert np.quantile(heights[cloud.labels == 5], 0.02) > 2


def test_a_stray_point_at_the_origin_of_the_map_costs_no_precision():
    cloud = town(10)
    heights = height_above_ground(np.vstack([cloud.xyz, [0, 0, 0]]), 0.3)[:-1]
    assert np.quantile(np.abs(heights[cloud.labels == 0]), 0.98) < 0.2


def test_indoors_the_ground_is_the_floor_and_not_the_furniture():
    cloud = room(10)
    floor = np.median(cloud.xyz[cloud.labels == ROOM_CLASSES.index("floor"), 2])
    error = np.abs(height_above_ground(cloud.xyz, 0.04, "indoor") - (cloud.xyz[:, 2] - floor))
    assert np.quantile(error, 0.95) < 0.05


@pytest.mark.parametrize("count", [0, 1, 2, 30])
def test_a_few_level_points_are_the_ground(count):
    xyz = np.outer(np.arange(count), [1, 0, 0]) + 100.0
    np.testing.assert_allclose(height_above_ground(xyz, 0.3), np.zeros(count), atol=1e-4)
