"""Train a model on cached stages."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np

from midrib.jobs.tables import clouds_of, of_split, write_json
from midrib.models.contract import Checkpoint, Example
from midrib.pipeline.classifier import Classifier
from midrib.pipeline.description import class_indices
from midrib.pipeline.examples import class_weights, hold_out
from midrib.pipeline.model_file import Card
from midrib.pipeline.scans import scan_of
from midrib.pipeline.suitability import measures, seen_in
from midrib.report.spreadsheets import write_csv
from midrib.settings import merged


def train(inputs: dict[str, Any], job: dict[str, Any], model_path: Path, history_path: Path) -> None:
    found = {"partition": json.loads(Path(inputs["strength"]).read_text())} if "strength" in inputs else {}
    card = Card(**merged(job["card"], {"recipe": found}))
    (examples, measured), (held_out, _) = (_examples(of_split(inputs, s), card) for s in ("train", "val"))
    weights = class_weights(examples, list(card.classes), card.recipe.training.class_weights, job["weights"])
    classifier = Classifier.untrained(card.model_copy(update={"seen": seen_in(measured)}))
    if not held_out and classifier.model.needs_validation:
        examples, held_out = hold_out(examples, len(card.classes), card.recipe.spacing)

    # Not an output of the rule: Snakemake deletes those when a job is killed.
    checkpoint = Checkpoint(model_path.with_name("checkpoint.safetensors"), _stamp(job, examples + held_out))
    write_json(model_path.with_name("settings.json"), job["card"])
    history = classifier.model.fit(examples, held_out, weights, checkpoint)
    classifier.save(model_path)
    write_csv(history_path, list(history[0]), [row.values() for row in history])
    checkpoint.path.unlink(missing_ok=True)


def _examples(inputs: dict[str, list[str]], card: Card) -> tuple[list[Example], list[dict[str, float]]]:
    """Return the clouds that have something to learn from, and their measures."""
    examples, measured = [], []
    for _, tables in clouds_of(inputs):
        labels = class_indices(tables.pop("labels")["code"][tables["prepare"]["row"]], card.classes)
        if (labels >= 0).any():
            measured.append(measures(tables["prepare"]))
            scan, sites = scan_of(card.recipe, tables)
            examples.append(Example(scan, labels[sites.owners]))
    return examples, measured


def _stamp(job: dict[str, Any], examples: list[Example]) -> str:
    """Hash the settings, the code and the data: a checkpoint is only good for all three."""
    digest = hashlib.sha256(json.dumps(job).encode())
    for scan, labels in examples:
        for array in scan.points, scan.features, *(scan.graph or ()), labels:
            digest.update(np.ravel(array).data)
    return digest.hexdigest()
