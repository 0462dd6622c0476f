"""Train a model on cached stages."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch

from midrib.jobs.tables import clouds_in, read_table, write_json
from midrib.kernels.threads import thread_count
from midrib.models.contract import Checkpoint, Example
from midrib.pipeline.classifier import Card, Classifier, scan_of
from midrib.pipeline.description import class_indices
from midrib.pipeline.examples import class_weights, hold_out
from midrib.pipeline.stages import stages_for
from midrib.report.spreadsheets import write_csv


def train(inputs: dict[str, list[str]], job: dict[str, Any], model_path: Path, history_path: Path) -> None:
    torch.set_num_threads(thread_count())
    card = Card(**job["card"])
    examples, held_out = (list(_examples(split, inputs, card)) for split in ("train", "val"))
    weights = class_weights(examples, list(card.classes), card.recipe.training.class_weights, job["weights"])
    if not held_out:
        examples, held_out = hold_out(examples, len(card.classes), card.recipe.spacing)

    # Not an output of the rule: Snakemake deletes those when a job is killed.
    checkpoint = Checkpoint(model_path.with_name("checkpoint.safetensors"), _stamp(job, examples + held_out))
    write_json(model_path.with_name("settings.json"), job["card"])
    classifier = Classifier.untrained(card)
    history = classifier.model.fit(examples, held_out, weights, checkpoint)
    classifier.save(model_path)
    write_csv(history_path, list(history[0]), [row.values() for row in history])
    checkpoint.path.unlink()


def _examples(split: str, inputs: dict[str, list[str]], card: Card) -> Iterator[Example]:
    for shard, labels_folder in enumerate(map(Path, inputs[f"{split}_labels"])):
        for cloud in clouds_in(labels_folder):
            tables = {
                name: read_table(Path(inputs[f"{split}_{name}"][shard]), cloud)
                for name in stages_for(card.recipe)
            }
            labels = class_indices(
                read_table(labels_folder, cloud)["code"][tables["prepare"]["row"]], card.classes
            )
            if (labels >= 0).any():
                yield Example(scan_of(card.recipe, tables), labels)


def _stamp(job: dict[str, Any], examples: list[Example]) -> str:
    """Hash the settings, the code and the data: a checkpoint is only good for all three."""
    digest = hashlib.sha256(json.dumps(job).encode())
    for scan, labels in examples:
        for array in *scan, labels:
            digest.update(array.ravel().data)
    return digest.hexdigest()
