"""LAS and LAZ, through laspy."""

import logging
from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path

import laspy
import numpy as np
from laspy.header import Version

from midrib.errors import MidribError
from midrib.io.failures import check_complete
from midrib.io.fields import LABEL, RGB, SCALAR_CHANNELS, XYZ, Fields, find, fits, numbers_only
from midrib.io.las_records import (
    EXTRA_BYTES,
    LASZIP,
    Record,
    extra_bytes_record,
    read_records,
    write_with_records,
)

# Point formats 0-5 hold classes up to 31. These hold the same attributes, and classes up to 255.
WIDER_FORMAT = {0: 6, 1: 6, 2: 7, 3: 7, 4: 9, 5: 10}
SCAN_ANGLE_STEP_DEG = 0.006
SCALES = (1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9)
DESCRIPTOR_SIZE = 192
POINTWISE_COMPRESSOR = b"\x01\x00"

log = logging.getLogger(__name__)


class LasScan:
    def __init__(self, las: laspy.LasData, vlrs: list[Record], evlrs: list[Record]) -> None:
        self.las, self.vlrs, self.evlrs = las, vlrs, evlrs
        names = [name for name in las.point_format.dimension_names if name not in ("X", "Y", "Z")]
        self.fields = {name: np.array(las[name]) for name in (*XYZ, *names)}
        # Standard attributes exist whether or not anything was stored in them.
        extra_names = list(las.point_format.extra_dimension_names)
        for name in las.point_format.standard_dimension_names:
            optional = name in SCALAR_CHANNELS or find(extra_names, name)
            if optional and name in names and not self.fields[name].any():
                del self.fields[name]

    def save_with(self, changes: Fields, path: Path) -> None:
        las = _copy_points(self.las, _header_for(self.las.header, changes), changes)
        for name, values in changes.items():
            if not _holds(las.point_format, name, values):
                raise MidribError(
                    f"codes from {values.min()} to {values.max()} do not fit into {name}; "
                    "use other codes, or name a new label field"
                )
            las[name] = values.astype(np.asarray(las[name]).dtype)
        write_with_records(las, _describe_extra_bytes(self.vlrs, las.header, changes), self.evlrs, path)


def load(path: Path, columns: Sequence[str] | None) -> LasScan:
    with path.open("rb") as file:
        header = laspy.LasHeader.read_from(file)
    room = path.stat().st_size - header.offset_to_point_data
    if room < 0 or not header.offset_to_point_data:
        raise MidribError("cut off inside its header; copy or export it again")
    if not header.are_points_compressed:
        check_complete(header.point_count, room // header.point_format.size)
    vlrs, evlrs = read_records(path, header)
    # lazrs is the faster decoder, but panics on what the first versions of LASzip wrote.
    early = any(vlr.kind == LASZIP and vlr.payload.startswith(POINTWISE_COMPRESSOR) for vlr in vlrs)
    decoder = laspy.LazBackend.Laszip if early else laspy.LazBackend.LazrsParallel
    with laspy.open(path, laz_backend=decoder, read_evlrs=False) as reader:
        return LasScan(laspy.LasData(header, reader.read_points(-1)), vlrs, evlrs)


def save(fields: Fields, path: Path) -> None:
    fields = numbers_only(fields)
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
            stored[extra] = values.astype(np.float32) if values.dtype == np.float16 else values
            header.add_extra_dim(laspy.ExtraBytesParams(extra, stored[extra].dtype))
    las = laspy.LasData(header, laspy.ScaleAwarePointRecord.zeros(len(xyz[0]), header=header))
    for name, axis, offset, scale in zip("XYZ", xyz, header.offsets, header.scales, strict=True):
        las[name] = np.round((axis - offset) / scale).astype(np.int32)
    for name, values in stored.items():
        las[name] = values
    write_with_records(las, _describe_extra_bytes([], header, stored), [], path)


def _grid(axis: np.ndarray) -> tuple[float, float]:
    """Return an offset and the coarsest scale that loses nothing, or else the finest that fits."""
    if not np.isfinite(axis).all():
        raise MidribError("LAS cannot hold coordinates that are not finite; drop them or use another format")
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


def _header_for(source: laspy.LasHeader, changes: Fields) -> laspy.LasHeader:
    """Return a writable header with room for the changes."""
    header = deepcopy(source)
    if header.version < Version(1, 1):
        header.version = Version(1, 2)
    if header.point_format.id in WIDER_FORMAT and np.any(changes.get(LABEL, 0) > 31):
        wider = laspy.PointFormat(WIDER_FORMAT[header.point_format.id])
        wider.dimensions.extend(header.point_format.extra_dimensions)
        header.set_version_and_point_format(Version(1, 4), wider)
        log.warning("Class codes above 31 need LAS 1.4, so the copy has point format %d", wider.id)
    for name, values in changes.items():
        if name in header.point_format.extra_dimension_names:
            dimension = header.point_format.dimension_by_name(name)
            if dimension.is_scaled or dimension.dtype != values.dtype:
                header.remove_extra_dim(name)
        if name not in header.point_format.dimension_names:
            header.add_extra_dim(laspy.ExtraBytesParams(name, values.dtype))
    return header


def _copy_points(source: laspy.LasData, header: laspy.LasHeader, changes: Fields) -> laspy.LasData:
    """Copy stored integers, never scaled values, into the header's point format."""
    old, new = source.points, laspy.ScaleAwarePointRecord.zeros(len(source.points), header=header)
    for name in set(old.point_format.dimension_names) - changes.keys():
        if name in new.array.dtype.names and name in old.array.dtype.names:
            new.array[name] = old.array[name]
        elif name == "scan_angle_rank":
            new["scan_angle"] = np.round(old[name] / SCAN_ANGLE_STEP_DEG)
        else:
            new[name] = np.asarray(old[name])
    return laspy.LasData(header, new)


def _describe_extra_bytes(vlrs: list[Record], header: laspy.LasHeader, changes: Fields) -> list[Record]:
    """Return the records with one last that describes the header's extra bytes, in the old words if any."""
    old = next((vlr.payload for vlr in vlrs if vlr.kind == EXTRA_BYTES), b"")
    descriptors = [old[start : start + DESCRIPTOR_SIZE] for start in range(0, len(old), DESCRIPTOR_SIZE)]
    known = {descriptor[4:36].split(b"\0")[0].decode(): descriptor for descriptor in descriptors}
    payload = b""
    for vlr in header.vlrs.get("ExtraBytesVlr"):
        for descriptor in vlr.extra_bytes_structs:
            name = descriptor.format_name()
            if descriptor.data_type:  # laspy claims a minimum and a maximum that it has not measured.
                descriptor.options &= ~(descriptor.MIN_BIT_MASK | descriptor.MAX_BIT_MASK)
            payload += known[name] if name in known and name not in changes else bytes(descriptor)
    others = [vlr for vlr in vlrs if vlr.kind != EXTRA_BYTES]
    return [*others, extra_bytes_record(payload)] if payload else others
