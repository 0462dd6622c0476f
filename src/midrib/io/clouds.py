"""Reading and writing one file, whatever its format."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from midrib.cloud import Cloud, has_position, joined, rows_of
from midrib.errors import MidribError
from midrib.files import atomic
from midrib.io.failures import reading, writing
from midrib.io.fields import Fields, length_of
from midrib.io.formats import format_of, is_format, load, writable
from midrib.io.mapping import brightest_colour, to_cloud, to_fields
from midrib.io.scans import chunk_rows
from midrib.progress import track

_SAMPLE_POINTS = 1 << 18

log = logging.getLogger(__name__)


def sample_stride(count: int) -> int:
    return count // _SAMPLE_POINTS + 1


def count_codes(codes: np.ndarray) -> Counter[int]:
    found, counts = np.unique(codes, return_counts=True)
    return Counter(dict(zip(found.tolist(), counts.tolist(), strict=True)))


class _Habits(NamedTuple):
    """What is decided once for a file, never for a chunk of it."""

    brightest: float
    unused: set[str]


class Overview(NamedTuple):
    """What one pass over a file finds. Bounds and codes cover the points that have a position."""

    finite_points: int
    bounds: np.ndarray  # (2, 3): least and greatest
    codes: Counter[int]
    sample: Cloud  # every `sample_stride`th point
    stored: Fields  # the same points, as the file names and types them
    habits: _Habits


class CloudFile:
    """A file, open for reading whole or in chunks. The options are those of `read`."""

    def __init__(
        self,
        path: str | Path,
        *,
        label_field: str | None = None,
        instance_field: str | None = None,
        columns: Sequence[str] | None = None,
    ) -> None:
        self.path, self.label_field, self.instance_field = Path(path), label_field, instance_field
        self.scan = load(self.path, columns)

    def __len__(self) -> int:
        return self.scan.count

    def read(self) -> Cloud:
        with reading(self.path):
            return self.cloud_of(self.scan.whole())

    def chunks(self) -> Iterator[Cloud]:
        habits = self.overview.habits
        return (self.cloud_of(fields, habits, first_row) for first_row, fields in self.field_chunks())

    def every(self, stride: int) -> Cloud:
        """Return the first point, and each that is `stride` rows after the last."""
        chunks = (_strided(fields, first_row, stride) for first_row, fields in self.field_chunks())
        return self.cloud_of(joined(chunks), self.overview.habits)

    def field_chunks(self) -> Iterator[tuple[int, Fields]]:
        """Yield each chunk's first row and its fields as they are stored."""
        first_row = 0
        with reading(self.path):
            for fields in self.scan.chunks():
                yield first_row, fields
                first_row += length_of(fields)

    @cached_property
    def overview(self) -> Overview:
        stride, samples, habits, corners, codes = sample_stride(len(self)), [], [], [], Counter[int]()
        finite_points = 0
        for first_row, fields in track(self.field_chunks(), "Reading", len(chunk_rows(len(self)))):
            habits.append(self._habits_of(fields))
            cloud = self.cloud_of(fields, habits[-1], first_row)
            samples.append(_strided(fields, first_row, stride))
            finite = has_position(cloud.xyz)
            finite_points += int(finite.sum())
            if finite.any():
                corners += [[end(axis[finite]) for axis in cloud.xyz.T] for end in (np.min, np.max)]
            if cloud.labels is not None:
                codes += count_codes(cloud.labels[finite])
        overall = _Habits(max(h.brightest for h in habits), set.intersection(*(h.unused for h in habits)))
        bounds = (
            np.quantile(corners, [0, 1], axis=0, method="nearest") if corners else np.full((2, 3), np.nan)
        )
        stored = joined(samples)
        return Overview(finite_points, bounds, codes, self.cloud_of(stored, overall), stored, overall)

    def cloud_of(self, fields: Fields, habits: _Habits | None = None, first_row: int = 0) -> Cloud:
        brightest, unused = habits or self._habits_of(fields)
        used = {name: values for name, values in fields.items() if name not in unused}
        with reading(self.path):
            cloud = to_cloud(
                used, self.label_field, self.instance_field, brightest=brightest, first_row=first_row
            )
            return replace(cloud, crs=self.scan.crs)

    def _habits_of(self, fields: Fields) -> _Habits:
        with reading(self.path):
            unused = {name for name in self.scan.unused_if_zero if not fields[name].any()}
            return _Habits(brightest_colour({n: v for n, v in fields.items() if n not in unused}), unused)


def _strided(fields: Fields, first_row: int, stride: int) -> Fields:
    return rows_of(fields, np.arange(-first_row % stride, length_of(fields), stride))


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
        columns: the names of a text file's or an array's columns, in order. `_` skips one.
    """
    return CloudFile(path, label_field=label_field, instance_field=instance_field, columns=columns).read()


def write(cloud: Cloud, path: str | Path) -> None:
    """Write a cloud in the format that the suffix names."""
    path = Path(path)
    with writing(path):
        if writable(path) != path:
            raise MidribError(f"this format can only be read; write {writable(path).name} instead")
        with atomic(path) as draft:
            format_of(path).save(to_fields(cloud), draft, cloud.crs)
    if cloud.crs and cloud.crs.units != "metres" and not (cloud.crs.wkt and is_format(path, "las")):
        log.warning("%s does not record that it is in %s", path, cloud.crs.units)
