"""Train a model on cached stages."""

import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from midrib.cloud import rows_of
from midrib.jobs.tables import clouds_in, clouds_of, of_split, read_table, write_json
from midrib.models.contract import Checkpoint, Example
from midrib.pipeline.classifier import Classifier
from midrib.pipeline.description import class_indices
from midrib.pipeline.examples import class_weights, hold_out, require_labels
from midrib.pipeline.instance_labels import has_ids, true_instances, warn_of_connected_parts
from midrib.pipeline.model_file import Card
from midrib.pipeline.scans import scan_of
from midrib.pipeline.sparse_labels import SPARSE_SHARE, label_sources, with_labels_hidden
from midrib.pipeline.suitability import measures, seen_in
from midrib.report.spreadsheets import write_csv
from midrib.settings import merged


class _Clouds(NamedTuple):
    """Those of a split that have something to learn from."""

    examples: list[Example]
    measures: list[dict[str, float]]
    without_ids: list[str]  # if the model finds instances


def train(inputs: dict[str, Any], job: dict[str, Any], model_path: Path, history_path: Path) -> None:
    found = {"partition": json.loads(Path(inputs["strength"]).read_text())} if "strength" in inputs else {}
    card = Card(**merged(job["card"], {"recipe": found}))
    (examples, measured, without_ids), (held_out, _, _) = (
        _read(of_split(inputs, s), card) for s in ("train", "val")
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
    history = classifier.model.fit(examples, held_out, weights, checkpoint)
    classifier.save(model_path)
    write_csv(history_path, list(history[0]), [row.values() for row in history])
    checkpoint.path.unlink(missing_ok=True)


def _read(inputs: dict[str, list[str]], card: Card) -> _Clouds:
    clouds, recipe = _Clouds([], [], []), card.recipe
    ingested = {name: folder for folder in map(Path, inputs.pop("ingest")) for name in clouds_in(folder)}
    for name, tables in clouds_of(inputs):
        truth, rows = tables.pop("labels"), tables["prepare"]["row"]
        labels = class_indices(truth["code"], card.classes)
        labels = with_labels_hidden(labels, recipe.training.labelled_share, recipe.seed, name)
        if np.count_nonzero(labels >= 0) < SPARSE_SHARE * len(labels):
            rows = label_sources(
                read_table(ingested[name], name, ["xyz"])["xyz"], labels, rows, recipe.spacing
            )
        truth, labels = rows_of(truth, rows), labels[rows]
        if (labels >= 0).any():
            scan, sites = scan_of(recipe, tables)
            example = Example(scan, labels[sites.owners])
            if recipe.has_instances:
                example = example._replace(instances=true_instances(truth, labels, sites.xyz, recipe.spacing))
                clouds.without_ids.extend([] if has_ids(truth) else [name])
            clouds.examples.append(example)
            clouds.measures.append(measures(tables["prepare"]))
    return clouds


def _stamp(job: dict[str, Any], examples: list[Example]) -> str:
    """Hash the settings, the code and the data: a checkpoint is only good for all three."""
    digest = hashlib.sha256(json.dumps(job).encode())
    for scan, labels, instances in examples:
        for array in scan.points, scan.features, *(scan.graph or ()), labels, instances:
            digest.update(np.ravel(array).data)
    return digest.hexdigest()
