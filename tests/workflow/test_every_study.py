"""Every bundled study on a tiny scene, through the workflow's own jobs but in one process."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

import midrib
from midrib.jobs.config import Config, read_study
from midrib.jobs.ingest import ingest_shard
from midrib.jobs.partition_report import report_partition
from midrib.jobs.plan import Plan
from midrib.jobs.score import score
from midrib.jobs.stage import run_on_shard
from midrib.jobs.strength import find_strength
from midrib.jobs.study import compare
from midrib.jobs.survey import survey
from midrib.jobs.train import train
from midrib.pipeline.description import Description
from midrib.report.spreadsheets import read_csv
from midrib.settings import read_yaml
from midrib.simulate import town

BUNDLED = Path(__file__).parents[2] / "config"
STUDIES = {path.stem: path for path in sorted(BUNDLED.glob("studies/*.yaml"))}
SMALL = {"spg": {"members": 1, "views": 1, "block_parts": 8}, "3de": {"trees": 4}}


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    """A simulated town under the name of 3DOM, whose description it fits."""
    folder = tmp_path_factory.mktemp("studies")
    for split, seed in ("train", 0), ("val", 0), ("test", 2):
        cloud = town(seed, 24)[(split == "val") :: 3]
        midrib.write(
            replace(cloud, channels={"rgb": cloud.channels["rgb"]}), folder / f"data/3dom/{split}/a.ply"
        )
    return folder


def build(plan, paths):
    """Do what the rules do, for any of these paths that are missing."""
    if isinstance(paths, dict | list):
        for each in paths.values() if isinstance(paths, dict) else paths:
            build(plan, each)
        return paths
    if (path := Path(paths)).exists():
        return paths
    stage, key = path.parts[3:5]
    if stage == "ingest":
        ingest_shard(plan.ingest_job(path.name), path, path.parents[2] / "labels" / key / path.name)
    elif stage.startswith("train"):
        outputs = (path.with_name(name) for name in ("model.midrib", "history.csv", "cost.json"))
        train(build(plan, plan.train_inputs(stage, key)), plan.train_job(stage, key), *outputs)
    elif run := {"score": score, "strength": find_strength, "partition_report": report_partition}.get(stage):
        run(build(plan, getattr(plan, f"{stage}_inputs")(key)), getattr(plan, f"{stage}_job")(key), path)
    else:
        run_on_shard(build(plan, plan.stage_inputs(stage, key, path.name)), plan.stage_job(stage, key), path)
    return paths


def run_study(name, scene, monkeypatch):
    monkeypatch.chdir(scene)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    families = {experiment[:3] for experiment in read_study(name, STUDIES, Config()).experiments}
    model = SMALL.get(families.pop(), {}) if len(families) == 1 else {}
    plan = Plan(
        "3dom",
        Config(seeds=[0], settings={"training": {"steps": 1, "batch_size": 1}, "model": model}),
        BUNDLED,
    )
    if not (found := plan.results / "stages/survey/found.json").exists():
        survey(build(plan, plan.survey_inputs()), plan.survey_job(), found)
    build(plan, plan.study_inputs(name))
    compare(plan.study_job(name), folder := plan.results / "studies" / name)
    return plan, folder


@pytest.mark.parametrize("name", STUDIES)
def test_a_study_runs_and_all_its_variants_differ(name, scene, monkeypatch):
    plan, folder = run_study(name, scene, monkeypatch)
    study, rows = plan.study(name)[0], read_csv(folder / "summary.csv")
    assert [row["variant"] for row in rows] == [variant.name for variant in study.variants]
    assert all(0 <= float(row["miou_mean"]) <= 1 and float(row["train_seconds"]) > 0 for row in rows)
    assert len({row["model"] for row in read_csv(folder / "runs.csv")}) == len(rows) > 1
    assert ('id="published"' in (folder / "report.html").read_text()) == ("3dom" in study.published)


def test_a_job_on_another_machine_finds_its_variant_from_the_key_alone(scene, monkeypatch):
    plan = run_study("noise", scene, monkeypatch)[0]
    noisiest = plan.resolved_study("noise")[-1][0]
    for stage in "medial", "train", "score":
        elsewhere = Plan("3dom", plan.config, BUNDLED)
        assert elsewhere.recipe_with(stage, plan.folder(stage, noisiest).name).prepare.noise == 0.25


def test_published_figures_stand_beside_ours(scene, monkeypatch):
    folder = run_study("medial_features", scene, monkeypatch)[1]
    rows = {row["variant"]: row for row in read_csv(folder / "summary.csv")}
    gain = float(rows["mat_rs"]["published_miou"]) - float(rows["rgb"]["published_miou"])
    assert gain == pytest.approx(
        np.mean([9.50, 33.35, 23.74, 4.96, 0.70, 8.65]) / 100
    )  # Table 5.2's last column
    assert rows["mat_bis"]["published_miou"] == ""
    (grass,) = (
        r for r in read_csv(folder / "classes.csv") if (r["variant"], r["class"]) == ("mat_rs", "grass")
    )
    assert float(grass["published_iou"]) == pytest.approx(0.6784)
    assert (
        '<tr class="published"><th>published<td>84.0<td>67.8<td>66.5' in (folder / "report.html").read_text()
    )


@pytest.mark.parametrize("name", [name for name in STUDIES if "published" in read_yaml(STUDIES[name])])
def test_published_figures_agree_with_each_other_and_name_the_datasets_classes(name):
    """A mean that is not that of its classes would be a slip in copying."""
    for dataset, publication in read_study(name, STUDIES, Config()).published.items():
        classes = Description(**read_yaml(BUNDLED / f"datasets/{dataset}.yaml")).classes
        assert not publication.classes or sorted(publication.classes) == sorted(classes)
        for figures in publication.figures.values():
            if figures.class_recall:
                assert np.mean(figures.class_recall) == pytest.approx(figures.recall, abs=0.1)
            if figures.class_accuracy:
                assert np.mean(figures.class_accuracy) == pytest.approx(
                    100 - 2 * (100 - figures.accuracy) / 13, abs=0.1
                )
