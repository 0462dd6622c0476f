"""PLY, through plyfile."""

import re
from collections.abc import Sequence
from io import BytesIO
from itertools import islice, takewhile
from pathlib import Path

import numpy as np
import pyarrow as pa
from plyfile import PlyData, PlyElement, PlyElementParseError, PlyListProperty

from midrib.crs import Crs
from midrib.errors import MidribError
from midrib.io.arrow import write_rows
from midrib.io.failures import check_complete
from midrib.io.fields import NORMAL, RGB, XYZ, Fields, fits, numbers_only, records_of
from midrib.io.scans import LoadedScan

# CloudCompare's command line drops attributes that lack this prefix.
PREFIX = "scalar_"
_HEADER_LINES = 1000
_ELEMENT = re.compile(rb"^element +(\S+) +(\d+)", re.MULTILINE)


class PlyScan(LoadedScan):
    def __init__(self, ply: PlyData) -> None:
        self.ply = ply
        vertices = ply["vertex"].data
        stored = vertices.dtype.names
        self.properties = {
            name if name.removeprefix(PREFIX) in stored else name.removeprefix(PREFIX): name
            for name in stored
        }
        self.fields = {
            name: np.array(vertices[stored], vertices.dtype[stored].newbyteorder("="))
            for name, stored in self.properties.items()
        }

    def save_changed(self, changes: Fields, path: Path) -> None:
        old = self.ply["vertex"]
        properties = {
            self.properties.get(name) or _property_name(name): values
            for name, values in (self.fields | changes).items()
        }
        lists = _lists_in(old)
        new = PlyElement.describe(
            _records(properties),
            "vertex",
            len_types={each.name: each.len_dtype for each in lists},
            val_types={each.name: each.val_dtype for each in lists},
            comments=old.comments,
        )
        self.ply.elements = [new if element is old else element for element in self.ply.elements]
        self.ply.byte_order = "="  # In any other order, plyfile garbles the scalars that stand beside a list.
        if self.ply.text and not lists and sum(element.count for element in self.ply.elements) == new.count:
            # plyfile formats text a point at a time.
            columns = [pa.array(new.data[name]) for name in properties]
            write_rows(self.ply.header.splitlines(), columns, " ", path)
        else:
            self.ply.write(path)


def load(path: Path, columns: Sequence[str] | None) -> PlyScan:
    try:
        ply = _text_points(path) or PlyData.read(path)
    except PlyElementParseError as error:
        if error.element.name == "vertex" and error.message.startswith("early end-of-file"):
            check_complete(error.element.count, error.row)
        raise
    if "vertex" not in ply:
        raise MidribError("there is no vertex element, so no x, y and z; export it as a point cloud")
    return PlyScan(ply)


def save(fields: Fields, path: Path, crs: Crs | None) -> None:
    properties = {_property_name(name): values for name, values in numbers_only(fields).items()}
    PlyData([PlyElement.describe(_records(properties), "vertex")], byte_order="<").write(path)


def _text_points(path: Path) -> PlyData | None:
    """Read a text file that holds only points, at ten times plyfile's speed. Check the count of any other.

    plyfile would set aside memory for every point that the header promises, however short the file.
    """
    with path.open("rb") as file:
        header = b"".join([*takewhile(lambda line: b"end_header" not in line, islice(file, _HEADER_LINES))])
        counts = {name: int(count) for name, count in _ELEMENT.findall(header)}
        if b"format ascii" not in header or b"vertex" not in counts:
            return None
        rows = [line for line in file if line.strip()]
    check_complete(promised := counts.pop(b"vertex"), len(rows))
    ending = b"end_header\r\n" if header.endswith(b"\r\n") else b"end_header\n"
    ply = PlyData.read(BytesIO(_ELEMENT.sub(rb"element \1 0", header) + ending))
    if any(counts.values()) or not promised or _lists_in(ply["vertex"]):
        return None
    ply["vertex"].data = np.loadtxt(rows[:promised], ply["vertex"].dtype(), ndmin=1)
    return ply


def _lists_in(element: PlyElement) -> list[PlyListProperty]:
    return [each for each in element.properties if isinstance(each, PlyListProperty)]


def _property_name(name: str) -> str:
    return name if name in (*XYZ, *RGB, *NORMAL) else PREFIX + "_".join(name.removeprefix(PREFIX).split())


def _records(properties: Fields) -> np.ndarray:
    types = [(name, _property_type(values)) for name, values in properties.items()]
    return records_of(list(properties.values()), types)


def _property_type(values: np.ndarray) -> np.dtype:
    """PLY has neither 64-bit integers nor 16-bit floats."""
    if values.dtype in (np.int64, np.uint64):
        return np.dtype(np.int32 if fits(values, np.int32) else np.float64)
    return np.dtype(np.float32) if values.dtype == np.float16 else values.dtype
