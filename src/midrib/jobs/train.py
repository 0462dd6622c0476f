"""Train a model on cached stages."""

import hashlib
import json
import time
from pathlib import Path
from typing import Any

import numpy as np

from midrib.jobs.cost import cost_since
from midrib.jobs.examples import read_examples
from midrib.jobs.tables import of_split, write_json
from midrib.models.contract import Checkpoint, Example
from midrib.pipeline.classifier import Classifier
from midrib.pipeline.examples import class_weights, hold_out, require_labels
from midrib.pipeline.instance_labels import warn_of_connected_parts
from midrib.pipeline.model_file import Card
from midrib.pipeline.suitability import seen_in
from midrib.report.spreadsheets import write_rows
from midrib.settings import merged


def train(
    inputs: dict[str, Any], job: dict[str, Any], model_path: Path, history_path: Path, cost_path: Path
) -> None:
    found = {"partition": json.loads(Path(inputs["strength"]).read_text())} if "strength" in inputs else {}
    card = Card(**merged(job["card"], {"recipe": found}))
    (examples, measured, without_ids), (held_out, _, _) = (
        read_examples(of_split(inputs, s), card) for s in ("train", "val")
    )
    require_labels(examples, list(card.classes), every_class=card.recipe.training.labelled_share == 1)
    facts: dict[str, Any] = {"seen": seen_in(measured)}
    if without_ids:
        facts["learnt_connected_parts"] = True
        warn_of_connected_parts("training", without_ids)
    weights = class_weights(examples, list(card.classes), card.recipe.training.class_weights, job["weights"])
    classifier = Classifier.untrained(card.model_copy(update=facts))
    if not held_out and classifier.model.needs_validation:
        examples, held_out = hold_out(examples, len(card.classes), card.recipe.spacing)

    # Not an output of the rule: Snakemake deletes those when a job is killed.
    checkpoint = Checkpoint(model_path.with_name("checkpoint.safetensors"), _stamp(job, examples + held_out))
    write_json(model_path.with_name("settings.json"), job["card"])
    started = time.monotonic() - float(checkpoint.metadata().get("seconds", 0))
    history = classifier.model.fit(examples, held_out, weights, checkpoint)
    write_json(cost_path, cost_since(started))
    classifier.save(model_path)
    write_rows(history_path, history)
    checkpoint.path.unlink(missing_ok=True)


def _stamp(job: dict[str, Any], examples: list[Example]) -> str:
    """Hash the settings, the code and the data: a checkpoint is only good for all three."""
    digest = hashlib.sha256(json.dumps(job).encode())
    for scan, labels, instances in examples:
        for array in scan.points, scan.features, *(scan.graph or ()), labels, instances:
            digest.update(np.ravel(array).data)
    return digest.hexdigest()
