"""Train a model on cached stages."""

import hashlib
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from midrib.cloud import Table
from midrib.jobs.tables import clouds_in, read_table, write_json
from midrib.models.contract import Checkpoint, Example
from midrib.pipeline.classifier import Classifier, scan_of
from midrib.pipeline.description import class_indices
from midrib.pipeline.examples import class_weights, hold_out
from midrib.pipeline.model_file import Card
from midrib.pipeline.stages import stages_for
from midrib.pipeline.suitability import measures, seen_in
from midrib.report.spreadsheets import write_csv


def train(inputs: dict[str, list[str]], job: dict[str, Any], model_path: Path, history_path: Path) -> None:
    card = Card(**job["card"])
    measured: list[dict[str, float]] = []
    examples = list(_examples("train", inputs, card, lambda prepared: measured.append(measures(prepared))))
    held_out = list(_examples("val", inputs, card, lambda prepared: None))
    weights = class_weights(examples, list(card.classes), card.recipe.training.class_weights, job["weights"])
    if not held_out:
        examples, held_out = hold_out(examples, len(card.classes), card.recipe.spacing)

    # Not an output of the rule: Snakemake deletes those when a job is killed.
    checkpoint = Checkpoint(model_path.with_name("checkpoint.safetensors"), _stamp(job, examples + held_out))
    write_json(model_path.with_name("settings.json"), job["card"])
    classifier = Classifier.untrained(card.model_copy(update={"seen": seen_in(measured)}))
    history = classifier.model.fit(examples, held_out, weights, checkpoint)
    classifier.save(model_path)
    write_csv(history_path, list(history[0]), [row.values() for row in history])
    checkpoint.path.unlink()


def _examples(
    split: str, inputs: dict[str, list[str]], card: Card, observe: Callable[[Table], None]
) -> Iterator[Example]:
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
                observe(tables["prepare"])
                yield Example(scan_of(card.recipe, tables), labels)


def _stamp(job: dict[str, Any], examples: list[Example]) -> str:
    """Hash the settings, the code and the data: a checkpoint is only good for all three."""
    digest = hashlib.sha256(json.dumps(job).encode())
    for scan, labels in examples:
        for array in *scan, labels:
            digest.update(array.ravel().data)
    return digest.hexdigest()
