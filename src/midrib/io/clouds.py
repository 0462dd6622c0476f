"""Reading, writing and labelling one file, whatever its format."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from midrib.cloud import Cloud
from midrib.errors import MidribError
from midrib.files import atomic
from midrib.io.failures import reading, writing
from midrib.io.fields import CONFIDENCE, LABEL, Fields, find, fits, is_numeric, recognise
from midrib.io.formats import format_of, load
from midrib.io.mapping import to_cloud, to_fields


def read(
    path: str | Path,
    *,
    label_field: str | None = None,
    instance_field: str | None = None,
    columns: Sequence[str] | None = None,
) -> Cloud:
    """Read a file in the format that its suffix names.

    Args:
        path: the file.
        label_field: the field of class codes, if it has none of the usual names.
        instance_field: the field of object ids, likewise.
        columns: the names of a text file's columns, in order, whatever its header says. `_` skips one.
    """
    path = Path(path)
    fields = load(path, columns).fields
    with reading(path):
        return to_cloud(fields, label_field, instance_field)


def write(cloud: Cloud, path: str | Path) -> None:
    """Write a cloud in the format that the suffix names."""
    path = Path(path)
    with writing(path), atomic(path) as draft:
        format_of(path).save(to_fields(cloud), draft)


def write_labelled(
    source: str | Path,
    destination: str | Path,
    codes: np.ndarray,
    confidence: np.ndarray,
    *,
    label_field: str | None = None,
    columns: Sequence[str] | None = None,
) -> None:
    """Copy a file with a class code and a confidence for each point, and all else as it was."""
    source, destination = Path(source), Path(destination)
    scan = load(source, columns)
    with writing(destination):
        if destination.exists() and destination.samefile(source):
            raise MidribError("this is the input, which is never overwritten; choose another name")
        if format_of(destination) is not format_of(source):
            raise MidribError(f"a labelled copy keeps the format of its input; end it in {source.suffix}")
        changes = _changes(scan.fields, np.asarray(codes), np.asarray(confidence), label_field)
        with atomic(destination) as draft:
            scan.save_with(changes, draft)


def _changes(fields: Fields, codes: np.ndarray, confidence: np.ndarray, label_field: str | None) -> Fields:
    points = len(next(iter(fields.values())))
    if not codes.shape == confidence.shape == (points,):
        raise MidribError(
            f"the input has {points} points, but there are {codes.size} codes and {confidence.size} "
            "confidences; give one of each per point"
        )
    if not fits(codes, np.int64):
        raise MidribError("some codes are not whole numbers; give a class code for every point")
    label = (find(fields, label_field) or label_field) if label_field else (recognise(fields, LABEL) or LABEL)
    keeps_type = label in fields and is_numeric(fields[label]) and fits(codes, fields[label].dtype)
    return {
        label: codes.astype(fields[label].dtype if keeps_type else np.int64),
        find(fields, CONFIDENCE) or CONFIDENCE: confidence.astype(np.float32),
    }
