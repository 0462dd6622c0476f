"""Every experiment with a partition, from a cloud to a saved model to a labelled file."""

import subprocess
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from in_memory import FILES, run_stages, run_training
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation
from sklearn.metrics import adjusted_rand_score

import midrib
from midrib.cloud import rows_of
from midrib.evaluation.partitions import best_labels, sheet_overlaps
from midrib.features.points import point_features
from midrib.features.regions import region_columns
from midrib.geometry.points import sharing_origin
from midrib.medial.sites import Sites
from midrib.pipeline.scans import scan_of
from midrib.pipeline.stages import STAGES, partition, run_stage, walk
from midrib.simulate import TOWN_CLASSES, town

VARIANTS = [name for name in FILES if name.startswith(("spg", "3def"))]
TOWN = town(0, 24)
TINY = {"partition": {"strength": 0.05}, "training": {"steps": 16, "batch_size": 1}}


@cache
def walked(name):
    settings = TINY | {"model": {"views": 1, "members": 1} if name.startswith("spg") else {"trees": 10}}
    return run_stages(name, TOWN, settings)


@cache
def trained(name):
    return run_training(*walked(name), TOWN.labels, TOWN_CLASSES)[0]


@pytest.mark.parametrize("name", VARIANTS)
def test_each_variant_learns_and_labels_a_file(name, tmp_path):
    trained(name).save(tmp_path / "model")
    midrib.write(TOWN, tmp_path / "a.ply")
    copy = midrib.label_file(midrib.load_model(tmp_path / "model"), tmp_path / "a.ply", tmp_path / "b.ply")
    assert (midrib.read(copy).labels == TOWN.labels).mean() > np.bincount(TOWN.labels).max() / len(TOWN) + 0.1


def test_the_nine_partitions_and_the_sheets_all_differ():
    names = [name for name in VARIANTS if "Table 5.13" in FILES[name].read_text()]
    assert len(names) == 9
    parts = [walked(name)[1]["partition"]["part"] for name in [*names, "spg", "spg_sheets_delaunay"]]
    assert max(adjusted_rand_score(a, b) for i, a in enumerate(parts) for b in parts[:i]) < 0.99


def test_sheet_weights_cut_fewer_sheets_apart():
    sheets = walked("spg_sheet_weights")[1]["sheets"]["interior_sheet"]
    plain, weighted = (
        sheet_overlaps(walked(name)[1]["partition"]["part"], sheets)
        for name in ("spg_shape", "spg_sheet_weights")
    )
    assert weighted[:, 1].mean() > plain[:, 1].mean()


@pytest.mark.parametrize(("name", "statistics"), [("mean", [np.mean]), ("range", [np.min, np.max])])
def test_medial_superedge_features_are_differences_between_parts(name, statistics):
    plain, (_, tables) = walked("spg")[1]["graph"], walked(f"spg_edges_{name}")
    added, alone = tables["graph"]["features"], walked(f"spg_edges_{name}_alone")[1]["graph"]["features"]
    np.testing.assert_array_equal(added, np.hstack([plain["features"], alone]))
    assert alone.shape[1] == 4 * len(statistics)
    radius, parts = np.log1p(tables["medial"]["interior_radius"] / 0.32), tables["partition"]["part"]
    for (source, target), row in zip(plain["edges"][::20], alone[::20], strict=True):
        expected = [each(radius[parts == source]) - each(radius[parts == target]) for each in statistics]
        np.testing.assert_allclose(row[::4], expected, atol=1e-4)


@pytest.mark.parametrize("names", [("spg", "spg_delaunay"), ("spg_sheets_delaunay", "spg_sheets_adjacency")])
def test_adjacency_changes_the_edges_and_not_the_parts(names):
    first, second = (walked(name)[1] for name in names)
    np.testing.assert_array_equal(first["partition"]["part"], second["partition"]["part"])
    ours, theirs = ({*map(tuple, tables["graph"]["edges"])} for tables in (first, second))
    assert ours != theirs and len(ours & theirs) > min(len(ours), len(theirs)) / 2


def test_atoms_lie_off_the_surface_and_every_point_owns_one():
    recipe, tables = walked("spg_atoms")
    (scan, sites), surface = scan_of(recipe, tables), tables["prepare"]["xyz"]
    radii = np.choose(
        sites.sides + 1,
        [
            tables["medial"]["interior_radius"][sites.owners],
            0,
            tables["medial"]["exterior_radius"][sites.owners],
        ],
    )
    np.testing.assert_allclose(np.linalg.norm(sites.xyz - surface[sites.owners], axis=1), radii, atol=1e-4)
    assert set(np.bincount(sites.owners)) == {1, 2} and len(scan.graph.parts) == len(sites.xyz)


def test_a_point_gets_the_mean_of_its_atoms():
    sites = Sites(np.zeros((4, 3)), np.array([2, 0, 2, 1]), np.array([-1, -1, 1, 0]))
    assert sites.carried_back(np.array([[1.0], [5], [2]]), np.array([True, False, True])).tolist() == [
        [5],
        [1.5],
    ]


@pytest.mark.parametrize(
    "name",
    [
        "spg",
        "spg_atoms",
        "spg_sheets_adjacency",
        "spg_entangled",
        "spg_box_all",
        "3def",
        "3def_levelled_filtered",
    ],
)
def test_odd_clouds(name):
    model, plane = trained(name), np.mgrid[:20, :20, :1].reshape(3, -1).T * 0.4
    for xyz in plane[:0], plane[:1], plane[:3], plane, np.ones((40, 3)), np.r_[plane, [[1e6, 0, 0]]]:
        probabilities = model.predict_proba(midrib.Cloud(xyz, {"rgb": np.full(xyz.shape, 0.5, np.float32)}))
        np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-5)


def test_the_best_labels_count_original_points():
    parts, nearest, truth = np.array([0, 0, 1]), np.array([0, 1, 1, 1, 2, 2]), np.array([0, 1, 1, -1, -1, 2])
    assert best_labels(parts, Sites(np.zeros((3, 3))), 3, nearest, truth, 3).tolist() == [1, 1, 1, 1, 2, 2]


def test_purity_and_coverage_by_hand():
    overlaps = sheet_overlaps(np.array([0, 0, 0, 0, 1, 1, 2]), np.array([0, 4, 4, 7, 4, 0, 0]))
    np.testing.assert_allclose(overlaps, [[2 / 4, 2 / 3], [1 / 2, 1 / 3]])


def test_no_two_experiments_give_their_model_the_same_input():
    def seen(name):
        scan = scan_of(*walked(name))[0]
        return b"".join(array.tobytes() for array in (scan.points, scan.features, *scan.graph))

    assert len(set(map(seen, VARIANTS))) == len(VARIANTS)


@pytest.mark.parametrize(("name", "count"), [("original", 18), ("shape", 14), ("combined", 26)])
def test_the_forests_unary_features(name, count):
    recipe, tables = walked(f"3def_{name}")
    names = region_columns(recipe.model.regions, recipe.model.features)
    unary, parts = scan_of(recipe, tables)[0].graph.part_features, tables["partition"]["part"]
    assert unary.shape == (parts.max() + 1, count) and len(set(names)) == count
    lightness = point_features(["lab"], tables, 0.32)[parts == 3, 0]
    expected = [lightness.mean(), lightness.std()]
    np.testing.assert_allclose(
        unary[3, [names.index("lab_0_mean"), names.index("lab_0_deviation")]], expected, atol=1e-5
    )


def test_each_scale_of_segments_has_parts_and_pairs_of_its_own():
    graph = scan_of(*walked("3def"))[0].graph
    scale_of_part = np.full(len(graph.part_features), -1)
    scale_of_part[graph.parts] = np.arange(3)
    counts = np.bincount(scale_of_part)
    assert counts[0] > counts[1] > counts[2]
    np.testing.assert_array_equal(*scale_of_part[graph.edges.T])


def test_boxes_and_shells_against_brute_force():
    boxes, shells = walked("spg_box_all")[1], walked("spg_entangled")[1]
    xyz, rgb = boxes["prepare"]["xyz"], boxes["prepare"]["rgb"]
    near = KDTree(xyz).query(xyz, 25)[1]
    expected = {
        ("boxes", "height"): np.ptp(xyz[near[:, :10], 2], axis=1),
        ("boxes", "lowest"): boxes["ground"]["height"][near[:, :10]].min(axis=1),
        ("shells", "offsets"): xyz[near[:, 1:9], 0].mean(axis=1) - xyz[:, 0],
        ("shells", "colours"): rgb[near[:, 1:9], 0].mean(axis=1),
    }
    for (stage, column), values in expected.items():
        found = (boxes | shells)[stage][column].reshape(len(xyz), -1)[:, 0]
        assert np.isclose(found, values, atol=1e-4).mean() > 0.999, column


def test_levelling_labels_a_tilted_or_overturned_town():
    def accuracy(name, degrees, **options):
        xyz = Rotation.from_euler("x", degrees, degrees=True).apply(TOWN.xyz - TOWN.xyz[0])
        return (trained(name).predict(replace(TOWN, xyz=xyz), **options) == TOWN.labels).mean()

    assert accuracy("3def_levelled", 25) > 0.85 > accuracy("3def", 130)
    assert accuracy("3def", 130, up="auto") > 0.85


def test_a_forest_can_go_without_colour_on_request():
    bare = replace(TOWN, channels={})
    assert (trained("3def").predict(bare, fill_missing=True) == TOWN.labels).mean() > 0.5


def test_a_forest_labels_without_torch(tmp_path):
    trained("3def").save(tmp_path / "model")
    code = "import sys, midrib; midrib.load_model(sys.argv[1]); print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path / "model"], text=True) == "False\n"


def test_levelling_undoes_a_tilt():
    tilted = Rotation.from_euler("y", 20, degrees=True).apply(TOWN.xyz)
    prepared = walk(walked("3def_levelled")[0], {"ingest": {"xyz": tilted}}, ["prepare"])["prepare"]
    assert np.ptp(prepared["xyz"][:, 2] - TOWN.xyz[prepared["row"], 2]) < 0.5


def test_the_parts_in_a_square_do_not_depend_on_the_rest_of_the_cloud(monkeypatch):
    monkeypatch.setattr(partition, "SQUARE_IN_SPACINGS", 25)  # 8 m
    recipe, tables = walked("spg_shape")
    x = tables["prepare"]["xyz"][:, 0] - tables["prepare"]["xyz"][:, 0].min()
    tile = {name: rows_of(tables[name], x > 3) for name in ("prepare", "shape")} | {
        "whole": tables["prepare"]
    }
    settings = STAGES["partition"].settings(recipe)
    with sharing_origin(tables["prepare"]["xyz"][0]):
        whole, tiled = (run_stage("partition", each, settings)["part"] for each in (tables, tile))
    assert np.bincount(whole).all() and adjusted_rand_score(whole[x > 8.01], tiled[x[x > 3] > 8.01]) == 1


def test_a_file_that_is_one_superpoint_is_labelled_with_a_warning(tmp_path, caplog):
    model = trained("spg_shape")
    coarse = model.card.recipe.partition.model_copy(update={"strength": 1e9})
    card = model.card.model_copy(
        update={"recipe": model.card.recipe.model_copy(update={"partition": coarse})}
    )
    midrib.write(TOWN[TOWN.xyz[:, 2] < np.median(TOWN.xyz[:, 2])], tmp_path / "a.laz")
    copy = midrib.read(midrib.label_file(replace(model, card=card), tmp_path / "a.laz", tmp_path / "b.laz"))
    assert "each part gets one label" in caplog.text and (copy.extras["confidence"] > 0).all()
