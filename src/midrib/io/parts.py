"""A scene stored as a folder with one text file per object, as in S3DIS."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from midrib.cloud import Cloud, joined
from midrib.errors import MidribError
from midrib.io.failures import reading
from midrib.io.fields import Fields, is_numeric, length_of
from midrib.io.formats import load
from midrib.io.mapping import to_cloud

PART_NAME = re.compile(r"(?P<class_name>[^.].*)_\d+( \(\d+\))?\.txt", re.IGNORECASE)


def part_files(folder: str | Path) -> list[Path]:
    """Return a folder's `<class name>_<k>.txt` files, sorted by name."""
    folder = Path(folder)
    with reading(folder):
        return sorted(path for path in folder.iterdir() if PART_NAME.fullmatch(path.name))


def read_parts(
    folder: str | Path, codes: Mapping[str, int], *, columns: Sequence[str] | None = None
) -> Cloud:
    """Join a folder's parts. A point's label is `codes[class name]`, and its instance is its file's index."""
    files = part_files(folder)
    if not files:
        raise MidribError(f"{folder}: no files are named like chair_1.txt; name the folder that holds them")
    labels = np.array([_code(path, codes) for path in files], np.int64)
    # Guess columns once, from the part with the most to go by.
    columns = columns or list(load(max(files, key=lambda path: path.stat().st_size), None).whole())
    parts = [_load_part(path, columns) for path in files]
    sizes = list(map(length_of, parts))
    together = joined([fields for fields, size in zip(parts, sizes, strict=True) if size] or parts)
    with reading(Path(folder)):
        cloud = to_cloud(together)
    instances = np.repeat(np.arange(len(files)), sizes)
    return replace(cloud, labels=labels[instances], instances=instances)


def _code(path: Path, codes: Mapping[str, int]) -> int:
    name = PART_NAME.sub(r"\g<class_name>", path.name)
    if name not in codes:
        raise MidribError(f"{path}: the class '{name}' is not among {', '.join(codes)}; give it a code")
    return codes[name]


def _load_part(path: Path, columns: Sequence[str]) -> Fields:
    fields = load(path, columns).whole()
    if not all(map(is_numeric, fields.values())):
        with reading(path):
            to_cloud(fields)  # Reports a bad number while its file is still known.
    return fields
