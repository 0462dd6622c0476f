"""Label the test clouds with a saved model, exactly as a user's own would be."""

import logging
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import torch

from midrib.io import write, write_labelled
from midrib.io.fields import CONFIDENCE
from midrib.jobs.ingest import columns_of, read_source
from midrib.jobs.tables import write_table
from midrib.kernels.threads import thread_count
from midrib.pipeline.classifier import load_model
from midrib.pipeline.description import Reading

log = logging.getLogger(__name__)


def predict(model_path: Path, job: dict[str, Any], copies: Path, indices: Path) -> None:
    """Write labelled copies for the user, and class indices for scoring."""
    torch.set_num_threads(thread_count())
    model, sources, reading = load_model(model_path), job["sources"], Reading(**job["reading"])
    used = {code for codes in model.classes.values() for code in codes}
    unlabelled = next(code for code in count() if code not in used)
    written_codes = np.array([*(codes[0] for codes in model.classes.values()), unlabelled])

    for number, (name, path) in enumerate(sources.items(), start=1):
        cloud = read_source(Path(path), reading)
        log.info("Labelling %s (%d/%d, %s points)", name, number, len(sources), f"{len(cloud):,}")
        probabilities = model.predict_proba(cloud)
        confidence = probabilities.max(axis=1)
        predicted = np.where(confidence > 0, probabilities.argmax(axis=1), -1).astype(np.int32)
        write_table(indices, name, {"predicted": predicted})
        codes = written_codes[predicted]
        if reading.part_codes:
            write(
                replace(cloud, labels=codes, instances=None, extras={CONFIDENCE: confidence}), copies / name
            )
        else:
            write_labelled(
                path,
                copies / name,
                codes,
                confidence,
                label_field=reading.label_field,
                columns=columns_of(Path(path), reading),
            )
