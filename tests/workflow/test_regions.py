import csv

import pytest

import midrib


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
