"""Label clouds with a saved model, through the code that `midrib predict` runs."""

import logging
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from midrib.cloud import Table
from midrib.io import read_parts, write
from midrib.io.fields import CONFIDENCE, INSTANCE
from midrib.jobs.ingest import open_source
from midrib.jobs.tables import table_writer
from midrib.pipeline.classifier import Classifier, likeliest
from midrib.pipeline.columns import columns_of
from midrib.pipeline.description import Reading
from midrib.pipeline.labelling import write_predictions
from midrib.pipeline.options import Labelling, Prediction

log = logging.getLogger(__name__)


def predict(model: Classifier, job: dict[str, Any], copies: Path | None, indices: Path) -> None:
    """Write any labelled copies of the test clouds for the user, and class indices for scoring."""
    sources, reading = job["sources"], Reading(**job["reading"])
    indices.mkdir(parents=True, exist_ok=True)
    for number, (name, path) in enumerate(sources.items(), start=1):
        log.info("Labelling %s (%d/%d)", name, number, len(sources))
        with table_writer(indices, name) as add:
            if copies:
                _write_copy(model, Path(path), copies / name, reading, add)
            else:
                options = Prediction(units=reading.units, up=reading.up)
                for results in model.predict_chunks(open_source(Path(path), reading), options, indices):
                    add(_to_score(results))


def _to_score(results: Table) -> Table:
    probabilities = results["probabilities"]
    instances = {INSTANCE: results[INSTANCE]} if INSTANCE in results else {}
    predicted = likeliest(probabilities).astype(np.int32)
    return {"predicted": predicted, CONFIDENCE: probabilities.max(axis=1), **instances}


def _write_copy(
    model: Classifier, source: Path, copy: Path, reading: Reading, add: Callable[[Table], None]
) -> None:
    columns = columns_of(source, reading)
    if reading.part_codes:
        cloud = read_parts(source, reading.part_codes, columns=columns)
        add(_to_score(results := model.predict_table(cloud)))
        codes, confidence = model.codes_of(results["probabilities"]), results["probabilities"].max(axis=1)
        write(
            replace(cloud, labels=codes, instances=results.get(INSTANCE), extras={CONFIDENCE: confidence}),
            copy,
        )
    else:
        # A score must not gain from any true label, not even one that marks noise.
        options = Labelling(
            units=reading.units,
            up=reading.up,
            label_field=reading.label_field,
            columns=columns,
            relabel_noise=True,
        )
        write_predictions(model, source, copy, options, lambda results: add(_to_score(results)))
