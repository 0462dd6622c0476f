"""Compare the predictions with the labels of every original test point."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from midrib.cloud import Table
from midrib.errors import MidribError
from midrib.evaluation.calibration import calibration_counts
from midrib.evaluation.metrics import confusion_matrix
from midrib.io.fields import CONFIDENCE
from midrib.jobs.tables import clouds_in, read_table
from midrib.pipeline.description import class_indices
from midrib.pipeline.model_file import Card
from midrib.report.excerpt import excerpt


class Tally(NamedTuple):
    confusion: np.ndarray
    calibration: np.ndarray
    shown: str  # the cloud with the most classes, and of those the largest
    excerpt: Table  # of that cloud


def tally(inputs: dict[str, Any], card: Card) -> Tally:
    classes, predicted = card.classes, Path(inputs["predicted"])

    def results_of(name: str, labels: Path) -> Table:
        truth = class_indices(read_table(labels, name)["code"], classes)
        return read_table(predicted, name) | {"truth": truth}

    confusion = np.zeros((len(classes), len(classes)), np.int64)
    calibration, clouds = calibration_counts(np.empty(0), np.empty(0)), []
    for labels, points in zip(map(Path, inputs["labels"]), map(Path, inputs["ingest"]), strict=True):
        for name in clouds_in(labels):
            found = results_of(name, labels)
            scored = (found["predicted"] >= 0) & (found["truth"] >= 0)
            truth, guess = found["truth"][scored], found["predicted"][scored]
            confusion += (own := confusion_matrix(truth, guess, len(classes)))
            calibration += calibration_counts(found[CONFIDENCE][scored], guess == truth)
            clouds.append((own.any(axis=1).sum(), len(truth), name, labels, points))
    if not confusion.any():
        raise MidribError("no labelled test point got a prediction; are they all flagged as withheld?")

    *_, name, labels, points = max(clouds)
    shown = excerpt(card.recipe, read_table(points, name), results_of(name, labels))
    return Tally(confusion, calibration, name, shown)
