"""From a file to its labelled copy."""

import logging
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from midrib.cloud import Cloud, Table
from midrib.errors import MidribError
from midrib.io.clouds import CloudFile
from midrib.io.copies import check_destination, label_column, make_room, write_copy
from midrib.io.fields import CONFIDENCE, INSTANCE, WITHHELD, Fields, find, key
from midrib.io.formats import is_format, writable
from midrib.io.mapping import whole_numbers
from midrib.io.scans import Changes
from midrib.pipeline.classifier import Classifier
from midrib.pipeline.columns import likely_columns
from midrib.pipeline.frame import Stream, stream_of
from midrib.pipeline.options import Labelling
from midrib.settings import parse, suggestion

# As LAS defines them.
_UNCLASSIFIED, _NOISE = {0, 1}, {7, 18}
_LONGEST_CLASS_NAME = 20  # LAS names a field in 32 bytes

log = logging.getLogger(__name__)


def label_file(model: Classifier, source: str | Path, destination: str | Path, **options: Any) -> Path:
    """Write a copy of a file with the model's class codes and a confidence, and return its path.

    The options are those of `midrib predict`. A destination that ends in `.e57` or `.copc.laz` becomes LAZ.
    """
    destination = writable(Path(destination))
    write_predictions(model, Path(source), destination, parse(Labelling, options, "options"))
    return destination


def write_predictions(
    model: Classifier,
    source: Path,
    destination: Path,
    options: Labelling,
    observe: Callable[[Table], None] = lambda results: None,
) -> None:
    card = model.card
    columns = options.columns or likely_columns(source, card.columns, card.label_field)
    file = CloudFile(source, columns=columns)
    check_destination(destination, [source])
    make_room(destination)
    if is_format(source, "las") and not (file.scan.crs or options.units):
        log.info("%s: has no CRS, so it is taken to have the units of the training data", source)
    name, dtype = label_column(file, model.written_codes, options.label_field or card.label_field)
    noise = set() if options.relabel_noise else _noise_in(file, model)
    is_kept = _keeping(file, name, model, options, noise)
    probability_names = _probability_names(model.classes) if options.probabilities else []

    chunks = model.predict_chunks(_without(noise, stream_of(file)), options, destination.parent)
    chunks = chain([next(chunks)], chunks)  # so that the copy is begun only when the labels are known

    def changes_of(fields: Fields) -> Fields:
        observe(results := next(chunks))
        probabilities = results.pop("probabilities")
        codes, confidence = model.codes_of(probabilities), probabilities.max(axis=1)
        if is_kept:
            kept = is_kept(old := whole_numbers(fields, name))
            codes[kept] = old[kept]
            confidence[kept] = _belief_in(old[kept], probabilities[kept], model.classes)
            results = {name: ids * ~kept for name, ids in results.items()}
        by_class = dict(zip(probability_names, probabilities.T, strict=False))
        return {name: codes.astype(dtype), CONFIDENCE: confidence, **results, **by_class}

    share = np.zeros(1, np.float32)
    ids = {INSTANCE: np.array([np.iinfo(np.int32).max], np.int32)} if card.recipe.has_instances else {}
    examples = {name: model.written_codes.astype(dtype), CONFIDENCE: share, **ids}
    write_copy(file, destination, Changes(examples | dict.fromkeys(probability_names, share), changes_of))


def _noise_in(file: CloudFile, model: Classifier) -> set[int]:
    """Return the codes by which the file marks noise. Where the model has them, they mean something else."""
    present = file.overview.codes if is_format(file.path, "las") else {}
    return {code for code in _NOISE - model.known_codes if code in present}


def _without(noise: set[int], stream: Stream) -> Stream:
    def withheld(cloud: Cloud) -> Cloud:
        flags = (cloud.extras[WITHHELD] > 0) | np.isin(np.asarray(cloud.labels), [*noise])
        return replace(cloud, extras={WITHHELD: flags})

    def chunks() -> Iterator[Cloud]:
        return map(withheld, stream.chunks())

    return stream._replace(chunks=chunks) if noise else stream


def _keeping(
    file: CloudFile, name: str, model: Classifier, options: Labelling, noise: set[int]
) -> Callable[[np.ndarray], np.ndarray] | None:
    """Return the test for codes that stay as they are, if any can."""
    chosen = {code for each in options.keep for code in _codes_named(str(each), model.classes)}
    if not find(file.overview.stored, name):
        if chosen:
            raise MidribError(
                f"{file.path}: has no field {name}, so no classes to keep; name its label field"
            )
        return None
    if options.only_unclassified:
        is_las = is_format(file.path, "las")
        free = _UNCLASSIFIED if is_las else {-1, *_UNCLASSIFIED} - model.known_codes
        return lambda codes: ~np.isin(codes, [*free - chosen])
    return (lambda codes: np.isin(codes, [*chosen | noise])) if chosen | noise else None


def _codes_named(name: str, classes: dict[str, list[int]]) -> list[int]:
    if re.fullmatch(r"-?\d{1,18}", name):
        return [int(name)]
    if name not in classes:
        raise MidribError(f"keep: '{name}' is neither a code nor a class; {suggestion(name, list(classes))}")
    return classes[name]


def _belief_in(codes: np.ndarray, probabilities: np.ndarray, classes: dict[str, list[int]]) -> np.ndarray:
    is_member = np.column_stack([np.isin(codes, members) for members in classes.values()])
    return probabilities.sum(axis=1, where=is_member)


def _probability_names(classes: dict[str, list[int]]) -> list[str]:
    """Name the fields after the classes, or after their codes where that would not tell them apart."""
    plain = [re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")[:_LONGEST_CLASS_NAME] for name in classes]
    if len({key(name) for name in plain if name}) < len(classes):
        plain = [str(codes[0]) for codes in classes.values()]
    return [f"probability_{name}" for name in plain]
