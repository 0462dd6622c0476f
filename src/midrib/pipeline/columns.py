"""Which names a dataset's or a model's list of columns gives to one text file."""

from pathlib import Path

from midrib.io.fields import LABEL, find, recognise
from midrib.io.formats import is_format
from midrib.io.text import layout_of
from midrib.pipeline.description import Reading


def columns_of(path: Path, reading: Reading) -> list[str] | None:
    if reading.columns or not reading.default_columns or not is_format(path, "text"):
        return reading.columns
    return None if recognise(layout_of(path).header, LABEL) else reading.default_columns


def likely_columns(path: Path, trained_on: list[str] | None, label_field: str | None) -> list[str] | None:
    """Take a file without a header to be like the training files, with or without their labels."""
    if not trained_on or not is_format(path, "text") or (layout := layout_of(path)).header:
        return None
    label = find(trained_on, label_field) if label_field else recognise(trained_on, LABEL)
    candidates = trained_on, [name for name in trained_on if name != label]
    return next((columns for columns in candidates if len(columns) == layout.width), None)
