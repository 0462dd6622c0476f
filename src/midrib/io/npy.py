"""One NumPy array: records with named fields, or plain columns that are named as in a text file."""

from collections.abc import Sequence
from math import prod
from pathlib import Path

import numpy as np
from numpy.lib import format as npy_format

from midrib.crs import Crs
from midrib.errors import MidribError
from midrib.io.failures import check_complete
from midrib.io.fields import Fields, numbers_only, records_of, unpack_triples
from midrib.io.scans import LoadedScan
from midrib.io.text_columns import SKIP, name_columns


class NpyScan(LoadedScan):
    def __init__(self, array: np.ndarray, columns: Sequence[str] | None) -> None:
        self.stored = named_columns(array, columns)
        self.fields = unpack_triples({name: v for name, v in self.stored.items() if name.strip(SKIP)})

    def save_changed(self, changes: Fields, path: Path) -> None:
        _write(self.stored | changes, path)


def load(path: Path, columns: Sequence[str] | None) -> NpyScan:
    with path.open("rb") as file:
        first_version = npy_format.read_magic(file) == (1, 0)
        read_header = npy_format.read_array_header_1_0 if first_version else npy_format.read_array_header_2_0
        shape, _, dtype = read_header(file)
        room = path.stat().st_size - file.tell()
    if dtype.hasobject:
        raise MidribError("this is a pickle, and loading it could run code; save a plain array of numbers")
    point_shape = shape if dtype.names else shape[:-1]
    if prod(shape):
        check_complete(prod(point_shape), room // (dtype.itemsize * prod(shape[len(point_shape) :])))
    return NpyScan(np.load(path), columns)


def save(fields: Fields, path: Path, crs: Crs | None) -> None:
    _write(numbers_only(fields), path)


def named_columns(array: np.ndarray, columns: Sequence[str] | None) -> Fields:
    """Return an array's fields. An image of points, (rows, columns, k), is read row by row."""
    if array.dtype.names:
        return {name: _native(array.ravel()[name]) for name in array.dtype.names}
    if array.ndim < 2 or array.shape[-1] < 3:
        raise MidribError(f"the array has the shape {array.shape}; save it with a row of x, y, z per point")
    if array.ndim == 2 and not columns and array.shape[1] > max(32, len(array)):
        raise MidribError(f"the array has the shape {array.shape}; transpose it, for a row per point")
    values = list(_native(array).reshape(-1, array.shape[-1]).T)
    names = name_columns(values, [], columns, pts=False)
    return {SKIP * i + name if name == SKIP else name: values[i] for i, name in enumerate(names)}


def _native(values: np.ndarray) -> np.ndarray:
    return values.astype(values.dtype.newbyteorder("="), copy=False)


def _write(fields: Fields, path: Path) -> None:
    dtype = [(name, values.dtype, values.shape[1:]) for name, values in fields.items()]
    with path.open("wb") as file:
        np.save(file, records_of(list(fields.values()), dtype))
