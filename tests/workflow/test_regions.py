import csv
import shutil
from dataclasses import replace

import numpy as np
import pytest

import midrib
from midrib.simulate import town


def test_a_partition_is_tuned_without_training_and_then_trained_on(built, command, monkeypatch):
    built.edit("config/config.yaml", "block_points: 512", "block_parts: 32")
    result = built.folder / "results/tiny/spg_sheet_weights"
    jobs = built.run(target="results/tiny/spg_sheet_weights/partition.csv").jobs
    assert {job.split()[0] for job in jobs} == {
        "shape",
        "sheets",
        "strength",
        "partition",
        "partition_report",
        "publish_partition",
    }
    with (result / "partition.csv").open() as file:
        train, val, both = csv.DictReader(file)
    assert int(both["parts"]) == int(train["parts"]) + int(val["parts"])
    assert float(train["mean_size"]) == pytest.approx(25, rel=0.2)
    assert 0.6 < float(both["best_miou"]) < float(both["best_accuracy"]) < 1
    assert 0 < float(both["sheet_purity"]) < 1

    jobs = built.run(target="tiny/spg_sheet_weights").jobs
    assert jobs == ["evaluate", "graph train", "graph val", "predict", "publish", "train"]
    assert 0 < midrib.load_model(result / "model.midrib").card.recipe.partition.strength < 1
    monkeypatch.chdir(built.folder)
    assert command("predict", result / "model.midrib", "data/tiny/test/d.laz", "-o", "d.laz").status == 0
    assert (built.folder / "d.laz").read_bytes() == (result / "predictions/d.laz").read_bytes()


def test_the_sheets_graphs_are_cached_stages(built):
    built.edit("config/config.yaml", "block_points: 512", "block_parts: 32")
    jobs = built.run("--dry-run", target="tiny/spg_sheets_adjacency").jobs
    assert {job.split()[0] for job in jobs} >= {"sheets", "sheet_graph", "partition", "graph"}
    assert "strength" not in jobs


def test_a_model_without_a_partition_has_no_report_of_one(built):
    run = built.attempt(target="results/tiny/rgb/partition.csv")
    assert run.status != 0 and "has no partition" in run.output.splitlines()[-1]


def test_a_forest_on_clouds_without_colour_or_a_validation_split(fresh, command):
    shutil.rmtree(fresh.folder / "data/tiny/val")
    (fresh.folder / "data/tiny/train/b {1}.ply").unlink()
    cloud = town(0, 24)  # Its returns never vary, so the model must not ask the test clouds for them.
    midrib.write(
        replace(cloud, channels=dict.fromkeys(["return_number", "number_of_returns"], np.ones(len(cloud)))),
        fresh.folder / "data/tiny/train/a.laz",
    )
    (fresh.folder / "config/config.yaml").unlink()
    result = command("train", "data/tiny", "-o", "m", "--experiment", "3def", "--set", "model.trees=10")
    assert result.status == 0 and "mIoU" in result.out, result.err
    folder = fresh.folder / "results/tiny/3def"
    with (folder / "feature_use.csv").open() as file:
        uses = list(csv.DictReader(file))
    assert sum(map(int, uses[0].values())) == 10  # a root each, at depth 0
    assert {"highest", "linearity_mean", "common_ancestor"} < uses[0].keys()
    assert (folder / "feature_use.png").read_bytes().startswith(b"\x89PNG") and (
        folder / "partition.csv"
    ).exists()
    assert command("predict", "m", "data/tiny/test/e.csv", "-o", "e.csv").status == 0
    assert (fresh.folder / "e.csv").read_text() == (folder / "predictions/e.csv").read_text()
