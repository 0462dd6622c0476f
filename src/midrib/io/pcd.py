"""PCD, through pypcd4."""

import re
from collections.abc import Sequence
from io import BufferedReader
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.lib.recfunctions import structured_to_unstructured
from pypcd4.pypcd4 import NUMPY_TYPE_TO_PCD_TYPE, Encoding, MetaData, PointCloud, _parse_pc_data

from midrib.crs import Crs
from midrib.errors import MidribError
from midrib.io.arrow import write_rows
from midrib.io.failures import check_complete
from midrib.io.fields import LABEL, NORMAL, RGB, Fields, fits, length_of, numbers_only, recognise, records_of
from midrib.io.scans import LoadedScan

_PADDING = "#"  # pypcd4 starts its names for `_` fields with this
_HEADER_LINES = 100
_SHIFTS = dict(zip(RGB, (16, 8, 0), strict=True))
_PCL_NAMES = {LABEL: "label", **dict(zip(NORMAL, ("normal_x", "normal_y", "normal_z"), strict=True))}


class PcdScan(LoadedScan):
    def __init__(self, header: MetaData, records: np.ndarray) -> None:
        self.header, self.stored = header, _by_field(header, records)
        self.fields = {name: values for name, values in self.stored.items() if not name.startswith(_PADDING)}
        for name, values in list(self.fields.items()):
            if name.lower() in ("rgb", "rgba") and values.itemsize == 4 and not recognise(self.fields, "red"):
                bits = np.ascontiguousarray(self.fields.pop(name)).view(np.uint32)
                self.fields |= {band: (bits >> shift).astype(np.uint8) for band, shift in _SHIFTS.items()}

    def save_changed(self, changes: Fields, path: Path) -> None:
        known = {name: values for name, values in changes.items() if name in self.stored}
        added = {name: values for name, values in changes.items() if name not in known}
        _write(self.stored | known | _as_pcl_has_them(added), self.header, path)


def load(path: Path, columns: Sequence[str] | None) -> PcdScan:
    with path.open("rb") as file:
        header = _read_header(file)
        if header.data == Encoding.ASCII:
            rows = [line for line in file if line.strip()]
            check_complete(header.points, len(rows))
            dtype = header.build_dtype()
            records = np.loadtxt(rows, dtype, ndmin=1) if rows else np.empty(0, dtype)
            return PcdScan(header if len(rows) == header.points else _unorganised(len(rows), header), records)
        if header.points:
            _check_room(file, header, path.stat().st_size - file.tell())
        return PcdScan(header, _parse_pc_data(file, header))


def save(fields: Fields, path: Path, crs: Crs | None) -> None:
    fields = numbers_only(fields)
    if all(band in fields and fields[band].dtype == np.uint8 for band in RGB):
        bits = sum(fields.pop(band).astype(np.uint32) << shift for band, shift in _SHIFTS.items())
        fields["rgb"] = np.asarray(bits).view(np.float32)
    blank = MetaData(fields=(), size=(), type=(), count=(), points=0, width=0, data=Encoding.BINARY)
    _write(_as_pcl_has_them(fields), _unorganised(length_of(fields), blank), path)


def _read_header(file: BufferedReader) -> MetaData:
    """Fill in what the format leaves optional, and pypcd4 does not."""
    lines: dict[str, list[str]] = {}
    for _ in range(_HEADER_LINES):
        keyword, *values = file.readline(1 << 16).decode("utf-8-sig", "replace").split() or [""]
        lines[keyword] = values
        if keyword == "DATA":
            break
    for keyword in "FIELDS", "SIZE", "TYPE", "WIDTH", "DATA":
        if not lines.get(keyword):
            raise MidribError(
                f"cut off or not a PCD file: the header has no {keyword}; copy or export it again"
            )
    grid = int(lines["WIDTH"][0]) * int(lines.get("HEIGHT", [1])[0])
    lines = {"COUNT": ["1"] * len(lines["FIELDS"]), "POINTS": [str(grid)], **lines, "VERSION": ["0.7"]}
    names = [f"{_PADDING}$%&~~{i}" if name == "_" else name for i, name in enumerate(lines["FIELDS"])]
    header = MetaData.parse_header([" ".join([keyword, *values]) for keyword, values in lines.items()])
    return header.derive(fields=tuple(names))


def _check_room(file: BufferedReader, header: MetaData, room: int) -> None:
    point_size = header.build_dtype().itemsize
    if header.data == Encoding.BINARY:
        check_complete(header.points, room // point_size)
    else:
        packed, unpacked = np.frombuffer(file.peek(8)[:8], "<u4", 2).tolist()
        check_complete(header.points, unpacked // point_size)
        check_complete(header.points, header.points * (room - 8) // packed, exact=False)


def _by_field(header: MetaData, records: np.ndarray) -> Fields:
    """Gather the columns of each field, of which pypcd4 makes one per element."""
    names, fields = iter(records.dtype.names or ()), {}
    for field, count in zip(header.fields, header.count, strict=True):
        values = structured_to_unstructured(records[[next(names) for _ in range(count)]], copy=True)
        if header.data not in (Encoding.ASCII, Encoding.BINARY):
            # PCL keeps a point's elements together, where pypcd4 takes them to lie apart.
            values = values.T.reshape(values.shape)
        fields[field] = values[:, 0] if count == 1 else values
    return fields


def _unorganised(points: int, header: MetaData) -> MetaData:
    return header.derive(points=points, width=points, height=1)


def _as_pcl_has_them(fields: Fields) -> Fields:
    """Name and type new fields so that PCL's own point types find them."""
    renamed = {}
    for name, values in fields.items():
        if name == LABEL and fits(values, np.uint32):
            values = values.astype(np.uint32)
        elif values.dtype == np.float16:
            values = values.astype(np.float32)
        renamed[
            re.sub(r"\s", "_", name if _PCL_NAMES.get(name) in fields else _PCL_NAMES.get(name, name))
        ] = values
    return renamed


def _write(fields: Fields, like: MetaData, path: Path) -> None:
    types, sizes = zip(*(NUMPY_TYPE_TO_PCD_TYPE[values.dtype] for values in fields.values()), strict=True)
    blocks = [values if values.ndim > 1 else values[:, None] for values in fields.values()]
    counts = tuple(block.shape[1] for block in blocks)
    header = like.derive(fields=tuple(fields), type=types, size=sizes, count=counts)
    columns = [column for block in blocks for column in block.T]
    if header.data == Encoding.ASCII:  # pypcd4 would round to ten decimals, which blackens packed colour.
        write_rows(header.compose_header().splitlines(), list(map(pa.array, columns)), " ", path)
    else:
        encoding = header.data if max(counts) == 1 else Encoding.BINARY
        PointCloud(header, records_of(columns, header.build_dtype())).save(path, encoding)
