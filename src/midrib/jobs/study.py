"""Gather a study's runs into its tables and its report."""

import json
import logging
from pathlib import Path
from typing import Any

import numpy as np

from midrib.jobs.tables import read_table
from midrib.pipeline.model_file import Card
from midrib.pipeline.study import Study
from midrib.report.comparison import Comparison
from midrib.report.pages import write_study_page
from midrib.report.runs import Origin, Run
from midrib.report.spreadsheets import read_csv, write_rows
from midrib.report.summary import study_summary

log = logging.getLogger(__name__)


def compare(job: dict[str, Any], folder: Path) -> None:
    origin = Origin(**job["origin"])
    runs = [list(map(_run, by_seed)) for by_seed in job["runs"]]
    comparison = Comparison(Study(**job["study"]), origin.dataset, runs)
    write_study_page(folder / "report.html", folder.name, origin, comparison)
    write_rows(folder / "runs.csv", comparison.run_rows())
    write_rows(folder / "classes.csv", comparison.class_rows())
    write_rows(folder / "summary.csv", rows := comparison.summary_rows())
    log.info("%s", study_summary(rows))


def _run(files: dict[str, str]) -> Run:
    folder = Path(files["score"])
    scores, instances = json.loads((folder / "scores.json").read_text()), folder / "instances.csv"
    card = Card(**scores["card"])
    costs = {"train": json.loads(Path(files["cost"]).read_text()), "label": scores["cost"]}
    return Run(
        card,
        np.array(scores["confusion"]),
        np.array(scores["calibration"]),
        scores["shown"],
        read_table(folder, "excerpt"),
        read_csv(Path(files["history"])),
        read_csv(instances) if card.recipe.has_instances else (),
        read_csv(Path(files["partition"])) if "partition" in files else (),
        {f"{step}_{name}": value for step, cost in costs.items() for name, value in cost.items()},
        files["model"],
    )
