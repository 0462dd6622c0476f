from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial import KDTree

import midrib
from midrib.cloud import joined
from midrib.geometry.sampling import voxel_sample
from midrib.io import scans
from midrib.pipeline import buckets
from midrib.pipeline.frame import stream_of
from midrib.pipeline.tiles import Tiles
from midrib.simulate import town


@pytest.fixture
def small_memory(monkeypatch):
    monkeypatch.setattr(scans, "CHUNK_POINTS", 3000)
    monkeypatch.setattr(buckets, "_IN_MEMORY_BYTES", 1000)


def tiles_of(xyz, voxel, folder):
    return closing(Tiles(stream_of(midrib.Cloud(xyz)), np.eye(3), [], voxel, 1000, folder))


@pytest.mark.parametrize("seed", range(4))
def test_each_point_gets_what_brute_force_gives_it(small_memory, tmp_path, seed):
    """The work counts a point's neighbours, which it can only do if the margin is whole."""
    rng = np.random.default_rng(seed)
    xyz = (rng.normal(size=(10_000, 3)) ** rng.choice([1, 3]) * [20, 10, 1]).round(2) + 5e6
    sizes = []

    def count_neighbours(points, wanted):
        sizes.append(wanted.sum())
        counts = KDTree(points["xyz"]).query_ball_point(points["xyz"][wanted], 2.001, return_length=True)
        return {"xyz": points["xyz"][wanted], "count": counts, "kept": points["row"][wanted]}

    with tiles_of(xyz, 0.5, tmp_path) as tiles:
        tiles.run(count_neighbours, margin=3.5)
        assert not list(tmp_path.iterdir())
        results = joined(tiles.results({"count": np.array([-1]), "kept": np.array([-1])}))

    kept = voxel_sample(xyz, 0.5)
    tree = KDTree(xyz[kept])
    assert len(sizes) > 4 and max(sizes) < 2000 and set(results["kept"]) == set(kept)
    np.testing.assert_allclose(
        np.linalg.norm(xyz[results["kept"]] - xyz, axis=1), tree.query(xyz)[0], atol=1e-3
    )
    np.testing.assert_array_equal(
        results["count"], tree.query_ball_point(xyz[results["kept"]], 2.001, return_length=True)
    )


def test_a_dense_cloud_is_one_tile_once_it_is_thinned(small_memory, tmp_path):
    sizes = []
    with tiles_of(np.random.default_rng(0).random((20_000, 3)), 0.25, tmp_path) as tiles:
        tiles.run(lambda points, wanted: sizes.append(len(wanted)) or {"xyz": points["xyz"]}, margin=10)
    assert len(sizes) == 1 and sizes[0] <= 125


@pytest.fixture(scope="module")
def large_town():
    return town(2, 110)


@pytest.mark.parametrize("name", ["format_1", "format_2_spg", "format_2_forest", "format_3_best"])
def test_tiles_and_a_move_of_6000_km_change_hardly_any_label(large_town, name):
    model = midrib.load_model(Path(__file__).with_name(f"{name}.midrib"))
    whole = model.predict(large_town)
    assert (model.predict(large_town, tile_points=len(large_town) // 2) == whole).mean() > 0.99
    assert (
        model.predict(replace(large_town, xyz=large_town.xyz + np.array([6e6, 0, 0]))) == whole
    ).mean() > 0.99


def test_two_sites_far_apart_are_each_labelled_as_if_alone(town_model):
    cloud = town(1, 24)
    both = cloud[np.tile(np.arange(len(cloud)), 2)]
    both.xyz[len(cloud) :] += [3e6, 1e6, 0]
    assert (town_model.predict(both) == both.labels).reshape(2, -1).mean(axis=1).min() > 0.9


def test_intensity_is_scaled_by_the_whole_cloud_and_not_by_a_tile(untrained):
    model, rng = untrained(features=["intensity"]), np.random.default_rng(0)
    xyz = rng.random((12_000, 3)) * [600, 2, 0]
    cloud = replace(midrib.Cloud(xyz), channels={"intensity": xyz[:, 0].astype(np.float32)})
    tiled, whole = model.predict_proba(cloud, tile_points=2000), model.predict_proba(cloud)
    assert np.abs(tiled - whole).mean() < 0.02 * whole.std(axis=0).mean()
