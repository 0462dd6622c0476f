"""An open file: its fields in chunks, and a copy of it with some of them changed."""

from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from midrib.cloud import joined, rows_of
from midrib.crs import Crs
from midrib.io.fields import Fields, length_of

CHUNK_POINTS = 1 << 20


class Changes(NamedTuple):
    """Fields to replace or add."""

    examples: Fields  # in each field's type; for class codes, all that may come
    of: Callable[[Fields], Fields]  # called once with each chunk, in order


def chunk_rows(count: int) -> list[slice]:
    """Cut rows into chunks. No rows make one empty chunk, which still has names and types."""
    return [slice(start, min(start + CHUNK_POINTS, count)) for start in range(0, count or 1, CHUNK_POINTS)]


class Scan:
    """A format that streams subclasses this. The others subclass `LoadedScan`."""

    count: int
    crs: Crs | None = None
    unused_if_zero: Collection[str] = ()  # fields that exist whether or not anything was stored in them

    def chunks(self) -> Iterator[Fields]:
        raise NotImplementedError

    def save_with(self, changes: Changes, path: Path) -> None:
        raise NotImplementedError

    def whole(self) -> Fields:
        return joined(self.chunks())

    def holds(self, name: str, values: np.ndarray) -> bool:
        """Tell whether a copy can have these values under this name."""
        return True


class LoadedScan(Scan):
    fields: Fields

    @property
    def count(self) -> int:  # type: ignore[override]
        return length_of(self.fields)

    def chunks(self) -> Iterator[Fields]:
        return (rows_of(self.fields, rows) for rows in chunk_rows(self.count))

    def whole(self) -> Fields:
        return self.fields

    def save_with(self, changes: Changes, path: Path) -> None:
        self.save_changed(joined(map(changes.of, self.chunks())), path)

    def save_changed(self, changes: Fields, path: Path) -> None:
        raise NotImplementedError
