import json
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import midrib
from midrib.simulate import town

TOWN = town(1, 24)


@pytest.fixture
def tiles(tmp_path, town_model_path):
    shutil.copy(town_model_path, tmp_path / "model")
    for name in "a.laz", "[b].ply", "more/a.laz":
        midrib.write(replace(TOWN, labels=None), tmp_path / "tiles" / name)
    (tmp_path / "tiles/notes.md").write_text("not a cloud")


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def test_help_loads_nothing_heavy():
    code = "import sys, atexit; atexit.register(lambda: print(*sys.modules)); import midrib.__main__"
    printed = subprocess.run(
        [sys.executable, "-c", code, "--help"], capture_output=True, text=True, check=True
    )
    words = set(printed.stdout.split())
    assert words >= {"info", "features", "train", "predict", "run", "view"}
    assert not words & {"numpy", "numba", "torch", "pydantic", "snakemake"}


@pytest.mark.parametrize("name", ["info", "features", "train", "predict", "run", "view"])
def test_each_command_has_help(command, name):
    result = command(name, "--help")
    assert result.status == 0 and result.out.startswith(f"Usage: midrib {name}")


def test_info(command):
    xyz = [[1, 2, 3], [np.nan, 0, 0], [6e6 + 0.001, -1, 4], [2, 2, 3]]
    midrib.write(midrib.Cloud(xyz, {"rgb": np.ones((4, 3))}, np.array([2, 9, 65, 2])), "a.pcd")
    facts = json.loads(command("info", "a.pcd", "--json").out)
    expected = {"points": 4, "finite_points": 3, "min": [1, -1, 3], "max": [6e6 + 0.001, 2, 4]}
    assert facts.items() >= (expected | {"channels": ["rgb"], "labels": [2, 65]}).items()
    assert facts["label_counts"] == {"2": 2, "65": 1}
    assert "4, of which 1 have no position" in command("info", "a.pcd").out


def test_info_on_no_points_a_model_and_no_file(command, town_model_path):
    midrib.write(TOWN[:0], "a.las")
    assert json.loads(command("info", "a.las", "--json").out).items() >= {"points": 0, "min": None}.items()
    assert "roof: 5" in command("info", town_model_path).out
    result = command("info", "b.las")
    assert result.status == 1 and result.err.startswith("Error: b.las: No such file")


def test_info_reports_the_columns_that_it_guessed(command, tmp_path):
    (tmp_path / "a.pts").write_text("2\n1 2 3 -900 10 20 30\n4 5 6 70 10 20 30\n")
    assert "columns for x y z intensity red green blue" in command("info", "a.pts").err


def test_predict_one_file_into_a_file_or_a_folder(command, tiles, tmp_path):
    assert (
        command(
            "predict", "model", "tiles/a.laz", "-o", "out/one.ply", "--keep", "8,9", "--keep", "roof"
        ).status
        == 0
    )
    assert (midrib.read("out/one.ply").labels == TOWN.labels).mean() > 0.9
    result = command("predict", "model", "tiles/[b].ply", "-o", "out")
    assert "Wrote out/[b].ply" in result.err and not result.out
    assert not command("predict", "model", "tiles/a.laz", "-o", "out/two.copc.laz", "--quiet").err
    assert files_in(tmp_path / "out") == ["[b].ply", "one.ply", "two.laz"]


def test_predict_a_folder_twice(command, tiles, tmp_path):
    for _ in range(2):
        assert command("predict", "model", "tiles", "-o", "out").status == 0
    assert files_in(tmp_path / "out") == ["[b].ply", "a.laz", "more/a.laz"]


def test_a_bad_file_does_not_stop_the_others(command, tiles, tmp_path):
    (tmp_path / "tiles/a.laz").write_bytes(b"")
    result = command("predict", "model", "tiles", "-o", "out")
    assert result.status == 1
    assert "Error: tiles/a.laz: the file has no bytes" in result.err and "1 of 3 files" in result.err
    assert files_in(tmp_path / "out") == ["[b].ply", "more/a.laz"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("model tiles/a.laz -o tiles/a.laz", "never overwritten"),
        ("model tiles/a.laz -o tiles", "never overwritten"),
        ("model tiles -o tiles", "never overwritten"),
        ("model tiles/a.laz tiles/more/a.laz -o out", "copy of both"),
        ("model tiles -o tiles/more", "is inside tiles"),
        ("model tiles -o out.laz", "several clouds"),
        ("model tiles/a.laz -o out.doc", "not a known format"),
        ("model tiles/a.laz -o model/out.laz", "model/out.laz: "),
        ("model tiles/c.laz -o out.laz", "c.laz: not found"),
        ("tiles/a.laz model -o out.laz", "not a whole Midrib model"),
        ("model tiles/a.laz -o out.laz --units furlong", "should be one of m, cm"),
        ("model tiles/a.laz -o out.laz --up w", "up: should be"),
    ],
)
def test_predict_refuses_and_touches_nothing(command, tiles, tmp_path, arguments, cause):
    before = {name: (tmp_path / name).read_bytes() for name in files_in(tmp_path)}
    result = command("predict", *arguments.split())
    assert result.status == 1 and result.err.startswith("Error: ") and cause in result.err
    assert {name: (tmp_path / name).read_bytes() for name in files_in(tmp_path)} == before


@pytest.mark.parametrize("suffix", [".laz", ".ply", ".pcd", ".csv", ".parquet", ".npz"])
def test_features_are_those_of_the_library(command, suffix):
    midrib.write(replace(TOWN, channels={"rgb": TOWN.channels["rgb"]}), "a.ply")
    assert command("features", "a.ply", "-o", f"b{suffix}", "--radius", "10").status == 0
    copy = midrib.read(f"b{suffix}")
    normals = midrib.orient_normals(TOWN.xyz, midrib.estimate_normals(TOWN.xyz))
    atoms = midrib.medial_axis(TOWN.xyz, normals, 10, 34.4, 28.6)
    np.testing.assert_array_equal(copy.labels, TOWN.labels)
    np.testing.assert_allclose(copy.channels["normal"], normals, atol=1e-5)
    np.testing.assert_allclose(copy.extras["interior_radius"], atoms.interior.radius, rtol=1e-3)
    np.testing.assert_array_equal(copy.extras["exterior_valid"], atoms.exterior.valid)
    np.testing.assert_array_equal(copy.extras["interior_sheet"], midrib.medial_sheets(atoms).interior)


def test_features_are_in_metres_and_along_the_files_axes(command):
    floor = np.mgrid[:60, :1, :60].reshape(3, -1).T * 50.0
    midrib.write(midrib.Cloud(np.r_[floor, floor + np.array([0, 1000, 0])]), "a.ply")
    command("features", "a.ply", "-o", "b.ply", "--units", "mm", "--up", "y", "--scene", "indoor")
    middle = midrib.read("b.ply")[[30 * 60 + 30]]
    np.testing.assert_allclose(middle.channels["normal"], [[0, 1, 0]], atol=1e-5)
    np.testing.assert_allclose(middle.extras["exterior_radius"], 0.5, atol=1e-4)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("nowhere -o m", "nowhere: is not a folder"),
        ("tiles -o m", "dataset.yaml: not found"),
        ("set -o set/train/a.laz", "no name for a model"),
        ("set -o m -e mat_rz", "did you mean 'mat_r"),
        ("set -o m --set training.stepz=4", "did you mean 'steps'"),
        ("set -o m --set seed", "should be KEY=VALUE"),
    ],
)
def test_train_refuses_before_it_starts(command, tiles, tmp_path, arguments, cause):
    midrib.write(TOWN, "set/train/a.laz")
    (tmp_path / "set/dataset.yaml").write_text("classes: {low: 0, high: 5}")
    result = command("train", *arguments.split())
    assert result.status == 1 and cause in result.err
    assert not (tmp_path / "results").exists()
