"""An archive of NumPy arrays, with a row per point in each."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from midrib.crs import Crs
from midrib.io.fields import TRIPLES, XYZ, Fields, key, length_of, numbers_only, unpack_triples
from midrib.io.npy import named_columns
from midrib.io.scans import LoadedScan


class NpzScan(LoadedScan):
    def __init__(self, arrays: Fields, columns: Sequence[str] | None) -> None:
        self.arrays = arrays
        positions = [name for name in arrays if key(name) in ("x", *TRIPLES[XYZ], "arr0")] or list(arrays)
        main = arrays[positions[0]]
        fields = named_columns(main, columns) if main.ndim > 1 or main.dtype.names else {positions[0]: main}
        count = length_of(fields)
        others = {name: v for name, v in arrays.items() if v is not main and v.shape[:1] == (count,)}
        self.fields = unpack_triples(fields | others)

    def save_changed(self, changes: Fields, path: Path) -> None:
        _write(self.arrays | changes, path)


def load(path: Path, columns: Sequence[str] | None) -> NpzScan:
    with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
        return NpzScan(dict(archive), columns)


def save(fields: Fields, path: Path, crs: Crs | None) -> None:
    _write(numbers_only(fields), path)


def _write(arrays: Fields, path: Path) -> None:
    with path.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)
