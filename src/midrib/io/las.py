"""LAS and LAZ, through laspy."""

import logging
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import laspy
import numpy as np

from midrib.cloud import gathered, has_position
from midrib.crs import Crs
from midrib.errors import MidribError
from midrib.io.failures import check_complete, reading
from midrib.io.fields import LABEL, RGB, SCALAR_CHANNELS, WITHHELD, XYZ, Fields, find, fits, numbers_only
from midrib.io.las_copy import changed_points, describe_extra_bytes, header_for
from midrib.io.las_records import GEO_KEYS, WKT, new_record, payload_of, read_records, write_with_records
from midrib.io.laz_chunks import check_chunks
from midrib.io.scans import Changes, Scan, chunk_rows

SCALES = (1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9)
POINTWISE_COMPRESSOR = b"\x01\x00"
NAME_BYTES = 32

log = logging.getLogger(__name__)


class LasScan(Scan):
    def __init__(self, path: Path, header: laspy.LasHeader) -> None:
        self.path, self.header, self.count = path, header, header.point_count
        room = path.stat().st_size - header.offset_to_point_data
        if not header.are_points_compressed:
            after = header.start_of_first_evlr if header.number_of_evlrs else np.inf
            held = int(min(room, after - header.offset_to_point_data)) // header.point_format.size
            check_complete(self.count, held)
        compression = next((vlr.record_data for vlr in header.vlrs.get("LasZipVlr")), b"")
        # lazrs is the faster decoder, but panics on what the first versions of LASzip wrote.
        self.is_early = compression.startswith(POINTWISE_COMPRESSOR)
        if header.are_points_compressed and self.count and not self.is_early:
            check_chunks(path, header, compression)
        self.vlrs, self.evlrs = read_records(path, header)
        extra_names = list(header.point_format.extra_dimension_names)
        self.unused_if_zero = [
            name
            for name in header.point_format.standard_dimension_names
            if name in SCALAR_CHANNELS or (find(extra_names, name) and name.lower() not in XYZ)
        ]

    @cached_property
    def crs(self) -> Crs | None:  # type: ignore[override]
        records = self.vlrs + self.evlrs
        if not (payload_of(records, WKT) or payload_of(records, GEO_KEYS)):
            return None
        from midrib.io.las_crs import crs_of  # pyproj takes longer to import than most tiles to read.

        return crs_of(records, self.header.global_encoding.wkt, self.path)

    def chunks(self) -> Iterator[Fields]:
        return map(_fields_of, self._points())

    def whole(self) -> Fields:
        return gathered(self.chunks(), self.count)

    def holds(self, name: str, values: np.ndarray) -> bool:
        if name == LABEL:  # A copy takes a wider point format if need be.
            return fits(values, np.uint8)
        return name not in self.header.point_format.dimension_names or _holds(
            self.header.point_format, name, values
        )

    def save_with(self, changes: Changes, path: Path) -> None:
        header = header_for(self.header, changes.examples)
        chunks = (changed_points(old, header, changes.of(_fields_of(old))) for old in self._points())
        vlrs = describe_extra_bytes(self.vlrs, header, changes.examples)
        write_with_records(header, chunks, vlrs, self.evlrs, path)

    def _points(self) -> Iterator[laspy.ScaleAwarePointRecord]:
        return self._decode() if len(chunk_rows(self.count)) > 1 else iter(self._only_chunk)

    @cached_property
    def _only_chunk(self) -> list[laspy.ScaleAwarePointRecord]:
        return list(self._decode())

    def _decode(self) -> Iterator[laspy.ScaleAwarePointRecord]:
        decoder = laspy.LazBackend.Laszip if self.is_early else laspy.LazBackend.LazrsParallel
        with reading(self.path), laspy.open(self.path, laz_backend=decoder, read_evlrs=False) as reader:
            for rows in chunk_rows(self.count):
                yield reader.read_points(rows.stop - rows.start)


def load(path: Path, columns: Sequence[str] | None) -> LasScan:
    with path.open("rb") as file:
        header = laspy.LasHeader.read_from(file)
    if not 0 < header.offset_to_point_data <= path.stat().st_size:
        raise MidribError("cut off inside its header; copy or export it again")
    return LasScan(path, header)


def _fields_of(points: laspy.ScaleAwarePointRecord) -> Fields:
    names = [name for name in points.point_format.dimension_names if name not in ("X", "Y", "Z")]
    return {name: np.array(points[name]) for name in (*XYZ, *names)}


def save(fields: Fields, path: Path, crs: Crs | None) -> None:
    fields = _withhold_gaps(numbers_only(fields))
    xyz = [fields.pop(name) for name in XYZ]
    coloured = fields.keys() >= set(RGB)
    if coloured:
        fields.update({name: _sixteen_bits(fields[name]) for name in RGB})
    header = laspy.LasHeader(version="1.4", point_format=8 if "nir" in fields else 7 if coloured else 6)
    header.global_encoding.wkt = True
    header.offsets, header.scales = np.transpose([_grid(axis) for axis in xyz])
    stored = {}
    for name, values in fields.items():
        if name in header.point_format.dimension_names and _holds(header.point_format, name, values):
            stored[name] = values.astype(header.point_format.dimension_by_name(name).dtype or np.uint8)
        else:
            # Values that a standard attribute cannot hold go beside it, as `Intensity` for `intensity`.
            extra = name.capitalize() if name in header.point_format.dimension_names else name
            extra = extra.encode()[:NAME_BYTES].decode(errors="ignore")
            stored[extra] = values.astype(np.float32) if values.dtype == np.float16 else values
            header.add_extra_dim(laspy.ExtraBytesParams(extra, stored[extra].dtype))
    las = laspy.LasData(header, laspy.ScaleAwarePointRecord.zeros(len(xyz[0]), header=header))
    for name, axis, offset, scale in zip("XYZ", xyz, header.offsets, header.scales, strict=True):
        las[name] = np.round((axis - offset) / scale).astype(np.int32)
    for name, values in stored.items():
        las[name] = values
    vlrs = [new_record(WKT, crs.wkt.encode() + b"\0", b"Coordinate system")] if crs and crs.wkt else []
    write_with_records(header, [las.points], describe_extra_bytes(vlrs, header, stored), [], path)


def _withhold_gaps(fields: Fields) -> Fields:
    """LAS has no NaN. A point without a position keeps its row, flagged as deleted, on top of another."""
    placed = has_position(np.column_stack([fields[axis] for axis in XYZ]))
    if placed.all():
        return fields
    log.warning(
        "LAS needs a position for every point, so %d without one are marked withheld", (~placed).sum()
    )
    stand_in = {axis: fields[axis][placed.argmax()] if placed.any() else 0 for axis in XYZ}
    moved = {axis: np.where(placed, fields[axis], stand_in[axis]) for axis in XYZ}
    return fields | moved | {WITHHELD: np.where(placed, fields.get(WITHHELD, 0), 1)}


def _grid(axis: np.ndarray) -> tuple[float, float]:
    """Return an offset and the coarsest scale that loses nothing, or else the finest that fits."""
    offset = np.round((axis.min() + axis.max()) / 2) if len(axis) else 0.0
    local = axis - offset
    reach = np.abs(local).max(initial=0)
    scales = [scale for scale in SCALES if reach / scale < np.iinfo(np.int32).max]
    if not scales:
        raise MidribError("the cloud is too wide for LAS at a scale of 0.001; split it or use another format")
    exact = (scale for scale in scales if np.allclose(np.round(local / scale) * scale, local, 0, 2e-9))
    return offset, next(exact, scales[-1])


def _sixteen_bits(colour: np.ndarray) -> np.ndarray:
    white = np.iinfo(colour.dtype).max if colour.dtype.kind in "iu" else 1
    return np.round(colour * (65535 / white)).astype(np.uint16)


def _holds(point_format: laspy.PointFormat, name: str, values: np.ndarray) -> bool:
    dimension = point_format.dimension_by_name(name)
    if not dimension.is_standard or dimension.kind == laspy.DimensionKind.FloatingPoint:
        return True
    return fits(values, np.int64) and bool(np.all((dimension.min <= values) & (values <= dimension.max)))
