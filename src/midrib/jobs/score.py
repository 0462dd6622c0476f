"""Label and score the test clouds for one run of a study. A study has too many runs to keep their labels."""

import logging
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from midrib.evaluation.metrics import mean_iou
from midrib.jobs.cost import cost_since
from midrib.jobs.instance_scores import score_instances
from midrib.jobs.predict import predict
from midrib.jobs.publish import copy_model
from midrib.jobs.tables import write_json, write_table
from midrib.jobs.tally import tally
from midrib.pipeline.classifier import load_model

log = logging.getLogger(__name__)


def score(inputs: dict[str, Any], job: dict[str, Any], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder) as scratch:
        model, predicted = Path(scratch, "model.midrib"), Path(scratch, "predicted")
        copy_model(Path(inputs["model"]), job["labelling"], model)
        classifier = load_model(model)
        card, started = classifier.card, time.monotonic()
        predict(classifier, job, None, predicted)
        cost, labelled = cost_since(started), inputs | {"model": model, "predicted": predicted}
        if card.recipe.has_instances:
            score_instances(labelled, folder / "instances.csv")
        found = tally(labelled, card)
    write_table(folder, "excerpt", found.excerpt)
    scores = {
        "card": card.stored(),
        "confusion": found.confusion.tolist(),
        "calibration": found.calibration.tolist(),
        "shown": found.shown,
        "cost": cost,
    }
    write_json(folder / "scores.json", scores)
    log.info("mIoU %.1f on %s test points", 100 * mean_iou(found.confusion), f"{found.confusion.sum():,}")
