"""Write an experiment's scores and its report."""

import logging
from pathlib import Path
from typing import Any

from midrib.evaluation.calibration import CALIBRATION_COLUMNS, calibration_rows
from midrib.evaluation.metrics import mean_iou
from midrib.jobs.tally import tally
from midrib.pipeline.model_file import read_model
from midrib.report.pages import write_experiment_page
from midrib.report.runs import Origin, Run
from midrib.report.spreadsheets import read_csv, write_csv, write_rows

log = logging.getLogger(__name__)


def evaluate(inputs: dict[str, Any], job: dict[str, Any], folder: Path) -> None:
    card = read_model(inputs["model"])[0]
    found, names = tally(inputs, card), list(card.classes)
    history, instances, partition = (
        read_csv(Path(inputs[name])) if name in inputs else []
        for name in ("history", "instances", "partition")
    )
    run = Run(card, *found, history, instances, partition)
    write_experiment_page(folder / "report.html", folder.name, Origin(**job["origin"]), run)
    counts = [[name, *row] for name, row in zip(names, found.confusion.tolist(), strict=True)]
    write_csv(folder / "confusion.csv", ["class", *names], counts)
    write_csv(folder / "calibration.csv", CALIBRATION_COLUMNS, calibration_rows(found.calibration))
    write_rows(folder / "metrics.csv", run.metrics)
    log.info("mIoU %.1f on %s test points", 100 * mean_iou(found.confusion), f"{found.confusion.sum():,}")
