"""The table of formats, and what a format's module must offer."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from midrib.crs import Crs
from midrib.errors import MidribError
from midrib.io.failures import reading
from midrib.io.fields import Fields
from midrib.io.scans import Scan

FORMATS = {
    "las": (".las", ".laz"),
    "ply": (".ply",),
    "pcd": (".pcd",),
    "e57": (".e57",),
    "text": (".txt", ".xyz", ".pts", ".csv", ".asc"),
    "parquet": (".parquet",),
    "npy": (".npy",),
    "npz": (".npz",),
}
SUFFIXES = tuple(suffix for suffixes in FORMATS.values() for suffix in suffixes)
READ_ONLY = ".e57", ".copc.laz"


class Format(Protocol):
    """A module of this package. Its errors leave the file's name to the caller."""

    def load(self, path: Path, columns: Sequence[str] | None) -> Scan:
        """Open a file. Formats that name their own fields ignore `columns`."""

    def save(self, fields: Fields, path: Path, crs: Crs | None) -> None:
        """Write a new file from fields with one value per point, and the CRS if it has a place for one."""


def is_format(path: Path, module: str) -> bool:
    return path.suffix.lower() in FORMATS[module]


def streams(path: Path) -> bool:
    """Tell whether a file is read a chunk at a time, or else whole."""
    return is_format(path, "las") or is_format(path, "parquet")


def format_of(path: Path) -> Format:
    """Import the module for a file's suffix, and with it that format's library."""
    for module in FORMATS:
        if is_format(path, module):
            return cast(Format, import_module(f"midrib.io.{module}"))
    raise MidribError(f"the suffix '{path.suffix}' is not a known format; use one of {' '.join(SUFFIXES)}")


def writable(path: Path) -> Path:
    """Return the path, as LAZ if its own format can only be read."""
    for ending in READ_ONLY:
        if path.name.lower().endswith(ending):
            return path.with_name(f"{path.name[: -len(ending)]}.laz")
    return path


def clouds_under(folder: Path) -> list[Path]:
    """Return the clouds in a folder and its subfolders, apart from hidden ones."""
    found = (
        path for path in sorted(folder.rglob("*")) if path.suffix.lower() in SUFFIXES and not path.is_dir()
    )
    return [path for path in found if not any(part[0] == "." for part in path.relative_to(folder).parts)]


def load(path: Path, columns: Sequence[str] | None) -> Scan:
    with reading(path):
        if path.is_dir():
            raise MidribError("this is a folder; name a file in it")
        if path.stat().st_size == 0:
            raise MidribError("the file has no bytes; copy or export it again")
        return format_of(path).load(path, columns)
