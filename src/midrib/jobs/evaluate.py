"""Score the predictions on every original test point, and write the result files."""

import logging
from pathlib import Path
from typing import Any

import numpy as np

from midrib.evaluation.calibration import (
    CALIBRATION_COLUMNS,
    calibration_counts,
    calibration_error,
    calibration_rows,
)
from midrib.evaluation.metrics import confusion_matrix, mean_iou, metrics_rows
from midrib.files import atomic
from midrib.io.fields import CONFIDENCE
from midrib.jobs.tables import clouds_in, read_table
from midrib.pipeline.description import class_indices
from midrib.pipeline.model_file import read_model
from midrib.report.page import Results, render
from midrib.report.spreadsheets import read_csv, write_csv

log = logging.getLogger(__name__)


def evaluate(inputs: dict[str, Any], job: dict[str, Any], folder: Path) -> None:
    card = read_model(inputs["model"])[0]
    classes = card.classes
    names, confusion = list(classes), np.zeros((len(classes), len(classes)), np.int64)
    calibration = calibration_counts(np.empty(0), np.empty(0))
    for shard in map(Path, inputs["labels"]):
        for cloud in clouds_in(shard):
            truth = class_indices(read_table(shard, cloud)["code"], classes)
            found = read_table(Path(inputs["predicted"]), cloud)
            scored = (found["predicted"] >= 0) & (truth >= 0)
            truth, guess = truth[scored], found["predicted"][scored]
            confusion += confusion_matrix(truth, guess, len(classes))
            calibration += calibration_counts(found[CONFIDENCE][scored], guess == truth)

    rows = metrics_rows(confusion, names)
    history = read_csv(Path(inputs["history"]))
    instances = folder / "instances.csv"
    results = Results(
        folder.parent.name,
        folder.name,
        job["simulated"],
        job["source"],
        card.model_dump(mode="json", exclude_unset=True),
        rows,
        confusion,
        calibration_error(calibration),
        history,
        read_csv(instances) if card.recipe.has_instances else [],
    )
    with atomic(folder / "report.html") as draft:
        draft.write_text(render(results), encoding="utf-8")
    counts = [[name, *row] for name, row in zip(names, confusion.tolist(), strict=True)]
    write_csv(folder / "confusion.csv", ["class", *names], counts)
    write_csv(folder / "calibration.csv", CALIBRATION_COLUMNS, calibration_rows(calibration))
    write_csv(folder / "metrics.csv", list(rows[0]), [row.values() for row in rows])
    log.info("mIoU %.1f on %s test points", 100 * mean_iou(confusion), f"{confusion.sum():,}")
