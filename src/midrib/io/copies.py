"""A copy of a file with new labels or other fields, and all else as it was."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
from numpy.typing import DTypeLike

from midrib.cloud import joined
from midrib.errors import MidribError
from midrib.files import atomic
from midrib.io.clouds import CloudFile, write
from midrib.io.failures import writing
from midrib.io.fields import CONFIDENCE, LABEL, Fields, find, fits, is_numeric, length_of, recognise
from midrib.io.formats import clouds_under, format_of, writable
from midrib.io.scans import Changes

_SPARE_LABEL_FIELD = "label"

log = logging.getLogger(__name__)


def check_destination(destination: Path, inputs: Iterable[Path]) -> None:
    """Refuse, before any work, a place where a copy cannot or must not go."""
    with writing(destination):
        if destination.is_dir():
            raise MidribError("this is a folder; name a file")
        if destination.exists() and any(path.exists() and destination.samefile(path) for path in inputs):
            raise MidribError("this is an input, which is never overwritten; choose another name")
        format_of(destination)


def make_room(destination: Path) -> None:
    """Make the folder for a file, and fail now if the file could not be written there."""
    with writing(destination):
        destination.parent.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=destination.parent).close()


def copies_in(folder: Path, inputs: Sequence[Path]) -> dict[Path, Path]:
    """Return the source of each copy in a folder. An input folder gives its clouds, and its layout."""
    copies: dict[Path, Path] = {}
    for given in inputs:
        if given.resolve() in folder.resolve().parents:
            raise MidribError(
                f"{folder}: is inside {given}, where copies would mix with inputs; put it beside"
            )
        sources = clouds_under(given) if given.is_dir() else [given]
        if not sources:
            raise MidribError(f"{given}: there are no point clouds in this folder; name another")
        for source in sources:
            copy = writable(folder / (source.relative_to(given) if given.is_dir() else source.name))
            if copies.setdefault(copy, source).resolve() != source.resolve():
                raise MidribError(
                    f"{copy}: would be the copy of both {copies[copy]} and {source}; rename one"
                )
    by_identity = {_identity(source): source for source in copies.values() if source.exists()}
    for copy in copies:
        same = by_identity.get(_identity(copy)) if copy.exists() else None
        check_destination(copy, [same] if same else [])
    return copies


def label_column(file: CloudFile, codes: np.ndarray, field: str | None) -> tuple[str, DTypeLike]:
    """Return the name and the type under which a copy of the file holds these codes."""
    fields = file.overview.stored
    name = (find(fields, field) or field) if field else (recognise(fields, LABEL) or LABEL)
    if not file.scan.holds(name, codes):
        message = "%s: codes from %d to %d do not fit into %s, so they go into the field %s"
        log.warning(message, file.path, codes.min(), codes.max(), name, _SPARE_LABEL_FIELD)
        name = find(fields, _SPARE_LABEL_FIELD) or _SPARE_LABEL_FIELD
    if name in fields and is_numeric(fields[name]) and fits(codes, fields[name].dtype):
        return name, fields[name].dtype
    return name, np.int32 if fits(codes, np.int32) else np.int64


def write_copy(file: CloudFile, destination: Path, changes: Changes) -> None:
    """Copy a file with fields changed or added. One that the file has under another spelling keeps that."""
    check_destination(destination, [file.path])
    stored = file.overview.stored

    def respelled(fields: Fields) -> Fields:
        return {name if name in stored else recognise(stored, name) or name: v for name, v in fields.items()}

    if format_of(destination) is format_of(file.path):
        with writing(destination), atomic(destination) as draft:
            file.scan.save_with(
                Changes(respelled(changes.examples), lambda f: respelled(changes.of(f))), draft
            )
    else:
        changed = (fields | respelled(changes.of(fields)) for _, fields in file.field_chunks())
        write(file.cloud_of(joined(changed)), destination)


def write_labelled(
    source: str | Path,
    destination: str | Path,
    codes: np.ndarray,
    confidence: np.ndarray,
    *,
    label_field: str | None = None,
    columns: Sequence[str] | None = None,
) -> None:
    """Copy a file with a class code and a confidence for each point."""
    file, codes, confidence = CloudFile(source, columns=columns), np.asarray(codes), np.asarray(confidence)
    if not codes.shape == confidence.shape == (len(file),):
        raise MidribError(
            f"{source}: has {len(file)} points, but there are {codes.size} codes and {confidence.size} "
            "confidences; give one of each per point"
        )
    if not fits(codes, np.int64):
        raise MidribError("some codes are not whole numbers; give a class code for every point")
    name, dtype = label_column(file, codes, label_field)
    new, done = {name: codes.astype(dtype), CONFIDENCE: confidence.astype(np.float32)}, 0

    def next_rows(chunk: Fields) -> Fields:
        nonlocal done
        done += length_of(chunk)
        return {name: values[done - length_of(chunk) : done] for name, values in new.items()}

    write_copy(file, writable(Path(destination)), Changes(new, next_rows))


def _identity(path: Path) -> tuple[int, int]:
    return path.stat().st_dev, path.stat().st_ino
