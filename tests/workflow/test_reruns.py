"""Exactly which jobs run after each kind of change."""

import os
import re
import shutil
import signal
from pathlib import Path

import pytest

import midrib

LEARNING = ["evaluate", "predict", "publish", "train"]


def on_training_clouds(*stages):
    return [f"{stage} {split}" for stage in stages for split in ("train", "val")]


def test_the_first_run(first_run):
    geometry = on_training_clouds("ingest", "prepare", "ground", "normals", "medial")
    assert first_run[1].jobs == sorted([*geometry, "ingest test", "survey", *LEARNING])


def test_a_second_run_does_nothing(built):
    run = built.run()
    assert run.jobs == []
    assert "Nothing to be done" in run.output


def test_rgb_only_trains_and_scores_and_ignores_the_medial_settings(built):
    assert built.run(target="tiny/rgb").jobs == LEARNING
    assert built.run("--config", "settings={medial: {radius: 5}}", target="tiny/rgb").jobs == []


def test_a_setting_and_back_again(built):
    before = (built.folder / "results/tiny/mat_rs/metrics.csv").read_text()
    changed = built.run("--config", "settings={medial: {radius: 5}}")
    assert changed.jobs == sorted([*on_training_clouds("medial"), *LEARNING])
    assert (built.folder / "results/tiny/mat_rs/metrics.csv").read_text() != before
    assert built.run().jobs == ["evaluate", "predict", "publish"]
    assert (built.folder / "results/tiny/mat_rs/metrics.csv").read_text() == before


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (
            "train/a.laz",
            [f"{stage} train" for stage in ("ingest", "prepare", "ground", "normals", "medial")] + LEARNING,
        ),
        ("test/d.laz", ["ingest test", "predict", "evaluate"]),
    ],
)
def test_one_input_file_even_if_it_is_older(built, path, expected):
    file = built.folder / "data/tiny" / path
    midrib.write(midrib.read(file)[100:], file)
    os.utime(file, (0, 0))
    assert built.run().jobs == sorted([*expected, "survey"])


def test_a_new_test_file_is_only_scored_and_a_copy_of_a_training_file_is_pointed_out(built):
    shutil.copy(built.folder / "data/tiny/train/a.laz", built.folder / "data/tiny/test/copy.laz")
    run = built.run()
    assert run.jobs == ["evaluate", "ingest test", "predict", "survey"]
    assert "test/copy.laz has the same points as data/tiny/train/a.laz" in run.output


def test_the_class_table_and_a_code_that_it_leaves_out(built):
    built.edit("data/tiny/dataset.yaml", "building: [4, 5]", "roof: [65, 5]")
    run = built.run()
    assert run.jobs == sorted(["survey", *LEARNING])
    assert re.search(r"left out of training and scores: 4 \([\d,]+ points\)", run.output)
    truth = [midrib.read(built.folder / "data/tiny/test" / name).labels for name in ("d.laz", "e.csv")]
    scored = sum(int((labels != 4).sum()) for labels in truth)
    metrics = (built.folder / "results/tiny/mat_rs/metrics.csv").read_text()
    assert "\nroof," in metrics and f"\nall,{scored}," in metrics
    copy = midrib.read(built.folder / "results/tiny/mat_rs/predictions/d.laz")
    assert set(copy.labels[truth[0] == 4]) <= {0, 3, 65} and copy.extras["confidence"].all()


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        (
            "medial/balls.py",
            "_MAX_ROUNDS = 30",
            "_MAX_ROUNDS = 3",
            [*on_training_clouds("medial"), *LEARNING],
        ),
        (
            "geometry/free_space.py",
            "_RAYS = 2",
            "_RAYS = 3",
            [*on_training_clouds("normals", "medial"), *LEARNING],
        ),
        ("features/points.py", "[2, 95]", "[2, 96]", LEARNING),
        ("report/experiment.html", "Scores", "Marks", ["evaluate"]),
        ("geometry/tree.py", '"""The search tree', '# A comment.\n\n"""A search tree', []),
    ],
)
def test_the_source(built, path, old, new, expected):
    shutil.copytree(Path(midrib.__file__).parent, built.folder / "src/midrib")
    built.edit(f"src/midrib/{path}", old, new)
    built.environment["PYTHONPATH"] = str(built.folder / "src")
    assert built.run("--dry-run").jobs == sorted(expected)  # a real run would compile every kernel again


def test_training_resumes_after_a_kill_and_ends_as_an_unbroken_run(built):
    built.edit("config/config.yaml", "steps: 16", "steps: 48")
    model = built.folder / "results/tiny/mat_rs/model.midrib"
    with built.start() as process:
        assert any(line.startswith("step 12/48") for line in process.stdout)
        os.killpg(process.pid, signal.SIGKILL)

    resumed = built.run()
    assert resumed.jobs == LEARNING
    assert "Resuming after step" in resumed.output
    resumed_model = model.read_bytes()
    assert "Resuming" not in built.run("--forcerun", "train").output
    assert model.read_bytes() == resumed_model
