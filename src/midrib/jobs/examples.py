"""From cached stages to what a model learns from."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from midrib.cloud import rows_of
from midrib.jobs.tables import clouds_in, clouds_of, read_table
from midrib.models.contract import Example
from midrib.pipeline.description import class_indices
from midrib.pipeline.instance_labels import has_ids, true_instances
from midrib.pipeline.model_file import Card
from midrib.pipeline.scans import scan_of
from midrib.pipeline.sparse_labels import SPARSE_SHARE, label_sources, with_labels_hidden
from midrib.pipeline.suitability import measures


class Clouds(NamedTuple):
    """Those of a split that have something to learn from."""

    examples: list[Example]
    measures: list[dict[str, float]]
    without_ids: list[str]  # if the model finds instances


def read_examples(inputs: dict[str, list[str]], card: Card) -> Clouds:
    clouds, recipe = Clouds([], [], []), card.recipe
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
