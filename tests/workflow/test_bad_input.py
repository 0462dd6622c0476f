"""Bad input ends the run with one line, before any long work, and leaves no result."""

import re
import shutil
from dataclasses import replace

import pytest

import midrib


def assert_stops(project, message, *options, target="tiny/mat_rs", after=()):
    run = project.attempt(*options, target=target)
    assert run.status != 0
    errors = {line for line in run.output.splitlines() if line.startswith("Error: ")}
    assert len(errors) == 1, run.output
    assert re.search(message, *errors)
    assert errors == {run.output.splitlines()[-1]}
    assert "Traceback" not in run.output
    assert {job.split()[0] for job in run.jobs} == set(after)
    assert not list(project.folder.glob(f"results/{target}/*"))


def test_3dom_without_its_files(fresh):
    assert_stops(fresh, r"data/3dom: no train clouds.*FBK.*data/3dom/train/.*make demo", target="3dom/mat_rs")


@pytest.mark.parametrize(
    ("target", "config", "message"),
    [
        ("nowhere/mat_rs", "seed=0", "data/nowhere/dataset.yaml: not found"),
        ("tiny/mat_rz", "seed=0", r"mat_rz.yaml: not found; did you mean 'mat_r"),
        ("tiny/mat_rs", "date=x", "unknown setting 'date'; did you mean 'data'"),
        ("tiny/mine", "seed=0", "mine.yaml: medial: unknown setting 'raduis'; did you mean 'radius'"),
    ],
)
def test_unknown_names(fresh, target, config, message):
    (fresh.folder / "config/experiments/mine.yaml").write_text("medial: {raduis: 3}")
    assert_stops(fresh, message, "--config", config, target=target)


def test_a_link_to_a_missing_file(fresh):
    (fresh.folder / "data/tiny/train/gone.laz").symlink_to("elsewhere.laz")
    assert_stops(fresh, "gone.laz: not found")


def test_a_cut_off_test_file(fresh):
    path = fresh.folder / "data/tiny/test/d.laz"
    path.write_bytes(path.read_bytes()[:-5000])
    assert_stops(fresh, "d.laz: .*cut", after=["ingest"])
    assert not list(fresh.folder.glob("results/tiny/stages/*/*/test-*"))


def test_a_file_without_labels(fresh):
    path = fresh.folder / "data/tiny/val/c.parquet"
    midrib.write(replace(midrib.read(path), labels=None), path)
    assert_stops(fresh, "c.parquet: has no labels; .*label_field", after=["ingest"])


def test_a_las_file_that_was_never_classified(fresh):
    path = fresh.folder / "data/tiny/train/a.laz"
    midrib.write(replace(midrib.read(path), labels=None), path)
    fresh.edit("data/tiny/dataset.yaml", "[0, 1]", "[1]")
    assert_stops(fresh, "a.laz: has no labels, only code 0", after=["ingest", "survey"])


def test_a_class_without_training_points(fresh):
    fresh.edit("data/tiny/dataset.yaml", "classes:", "classes:\n  water: [9]")
    assert_stops(
        fresh, r"classes.water: no training point .*\[9\].*remove the class", after=["ingest", "survey"]
    )


def test_a_test_file_without_a_channel_that_the_model_uses(fresh):
    path = fresh.folder / "data/tiny/test/e.csv"
    midrib.write(replace(midrib.read(path), channels={}), path)
    assert_stops(fresh, "e.csv: has no rgb, which mat_rs uses", after=["ingest", "survey"])


def test_scores_need_test_clouds(fresh):
    shutil.rmtree(fresh.folder / "data/tiny/test")
    assert_stops(fresh, "no test clouds")


def test_midrib_train_ends_with_the_cause(fresh, command):
    (fresh.folder / "data/tiny/train/a.laz").write_bytes(b"")
    result = command("train", "data/tiny", "-o", "model.midrib")
    assert result.status == 1 and "Traceback" not in result.err
    assert re.fullmatch(r"Error: .*a\.laz: the file has no bytes.*", result.err.splitlines()[-1])
    assert not (fresh.folder / "model.midrib").exists()
