"""The table of formats, and what a format's module must offer."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from midrib.errors import MidribError
from midrib.io.failures import reading
from midrib.io.fields import Fields

FORMATS = {
    "las": (".las", ".laz"),
    "parquet": (".parquet",),
    "ply": (".ply",),
    "text": (".txt", ".xyz", ".pts", ".csv", ".asc"),
}
SUFFIXES = tuple(suffix for suffixes in FORMATS.values() for suffix in suffixes)


class Scan(Protocol):
    """A file in memory."""

    fields: Fields

    def save_with(self, changes: Fields, path: Path) -> None:
        """Write a copy in which these fields are replaced or added."""


class Format(Protocol):
    """A module of this package. Its errors leave the file's name to the caller."""

    def load(self, path: Path, columns: Sequence[str] | None) -> Scan:
        """Read a file. Formats that name their own fields ignore `columns`."""

    def save(self, fields: Fields, path: Path) -> None:
        """Write a new file from fields with one value per point."""


def format_of(path: Path) -> Format:
    """Import the module for a file's suffix, and with it that format's library."""
    for module, suffixes in FORMATS.items():
        if path.suffix.lower() in suffixes:
            return cast(Format, import_module(f"midrib.io.{module}"))
    raise MidribError(f"the suffix '{path.suffix}' is not a known format; use one of {' '.join(SUFFIXES)}")


def load(path: Path, columns: Sequence[str] | None) -> Scan:
    with reading(path):
        if path.is_dir():
            raise MidribError("this is a folder; name a file in it")
        if path.stat().st_size == 0:
            raise MidribError("the file has no bytes; copy or export it again")
        return format_of(path).load(path, columns)
