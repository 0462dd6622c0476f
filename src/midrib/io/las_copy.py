"""The header, points and records of a LAS copy that has room for changed fields."""

import logging
from copy import deepcopy

import laspy
import numpy as np
from laspy.header import Version

from midrib.io.fields import LABEL, Fields
from midrib.io.las_records import EXTRA_BYTES, Record, new_record, payload_of

# Point formats 0-5 hold classes up to 31. These hold the same attributes, and classes up to 255.
WIDER_FORMAT = {0: 6, 1: 6, 2: 7, 3: 7, 4: 9, 5: 10}
SCAN_ANGLE_STEP_DEG = 0.006
DESCRIPTOR_SIZE = 192

log = logging.getLogger(__name__)


def header_for(source: laspy.LasHeader, changes: Fields) -> laspy.LasHeader:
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


def changed_points(
    old: laspy.ScaleAwarePointRecord, header: laspy.LasHeader, changes: Fields
) -> laspy.ScaleAwarePointRecord:
    """Copy stored integers, never scaled values, into the header's point format."""
    new = laspy.ScaleAwarePointRecord.zeros(len(old), header=header)
    same_format = old.point_format.id == new.point_format.id
    for name in (
        set(old.array.dtype.names if same_format else old.point_format.dimension_names) - changes.keys()
    ):
        if name in new.array.dtype.names and name in old.array.dtype.names:
            new.array[name] = old.array[name]
        elif name == "scan_angle_rank":
            new["scan_angle"] = np.round(old[name] / SCAN_ANGLE_STEP_DEG)
        else:
            new[name] = np.asarray(old[name])
    for name, values in changes.items():
        new[name] = values.astype(np.asarray(new[name]).dtype)
    return new


def describe_extra_bytes(vlrs: list[Record], header: laspy.LasHeader, changes: Fields) -> list[Record]:
    """Return the records with one last that describes the header's extra bytes, in the old words if any."""
    old = payload_of(vlrs, EXTRA_BYTES)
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
    return [*others, new_record(EXTRA_BYTES, payload, b"Extra Bytes Record")] if payload else others
