"""A LAS file's variable-length records, as bytes: laspy alters those that it parses, and drops some."""

import os
import struct
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import laspy

from midrib.errors import MidribError

# Reserved, user, record id, length of the payload, description.
VLR_HEAD = struct.Struct("<2s16sHH32s")
EVLR_HEAD = struct.Struct("<2s16sHQ32s")
EXTRA_BYTES = (b"LASF_Spec", 4)
LASZIP = (b"laszip encoded", 22204)
WKT = (b"LASF_Projection", 2112)
GEO_KEYS = (b"LASF_Projection", 34735)
COPC_USER = b"copc"

# Positions in the file's header.
HEADER_SIZE_AT, VLR_COUNT_AT, WAVEFORM_START_AT, EVLR_START_AT = 94, 100, 227, 235


@dataclass(frozen=True)
class Record:
    kind: tuple[bytes, int]
    head: bytes
    payload: bytes
    position: int = -1

    def __bytes__(self) -> bytes:
        return self.head + self.payload


def new_record(kind: tuple[bytes, int], payload: bytes, description: bytes) -> Record:
    return Record(kind, VLR_HEAD.pack(b"", *kind, len(payload), description), payload)


def payload_of(records: list[Record], kind: tuple[bytes, int]) -> bytes:
    return next((record.payload for record in records if record.kind == kind), b"")


def read_records(path: Path, header: laspy.LasHeader) -> tuple[list[Record], list[Record]]:
    """Return the records before the points and those after them."""
    start, count = header.start_of_first_evlr, header.number_of_evlrs
    if not count and header.global_encoding.waveform_data_packets_internal:  # LAS 1.3 does not count it.
        start = header.start_of_waveform_data_packet_record
        count = 1 if start else 0
    with path.open("rb") as file:
        file.seek(HEADER_SIZE_AT)
        header_size, _, vlr_count = struct.unpack("<HII", file.read(10))
        return _read(file, VLR_HEAD, header_size, vlr_count), _read(file, EVLR_HEAD, start, count)


def write_with_records(
    header: laspy.LasHeader,
    chunks: Iterable[laspy.ScaleAwarePointRecord],
    vlrs: list[Record],
    evlrs: list[Record],
    path: Path,
) -> None:
    """Write the points between these records, leaving out those that describe an earlier compression."""
    vlrs, evlrs = (
        [record for record in records if record.kind != LASZIP and record.kind[0] != COPC_USER]
        for records in (vlrs, evlrs)
    )
    compress = path.suffix.lower() == ".laz"
    header.vlrs.clear()
    header.extra_vlr_bytes = b"".join(map(bytes, vlrs)) + header.extra_vlr_bytes
    with path.open("w+b") as file:
        with laspy.LasWriter(
            file, header, compress, laspy.LazBackend.LazrsParallel, closefd=False, encoding_errors="ignore"
        ) as writer:
            for points in chunks:
                writer.write_points(points)
        _patch(file, VLR_COUNT_AT, "<I", len(vlrs) + compress)
        if header.version.minor >= 4:
            _patch(file, EVLR_START_AT, "<QI", file.seek(0, os.SEEK_END) if evlrs else 0, len(evlrs))
        for record in evlrs:
            position = file.seek(0, os.SEEK_END)
            file.write(bytes(record))
            if record.position == header.start_of_waveform_data_packet_record:
                _patch(file, WAVEFORM_START_AT, "<Q", position)


def _read(file: BinaryIO, layout: struct.Struct, position: int, count: int) -> list[Record]:
    records = []
    size = file.seek(0, os.SEEK_END)
    for _ in range(count):
        file.seek(position)
        head = file.read(layout.size)
        _, user, record_id, length, _ = layout.unpack(head.ljust(layout.size, b"\0"))
        if position + layout.size + length > size:
            raise MidribError(
                "cut off: records that the header promises are missing; copy or export it again"
            )
        records.append(Record((user.split(b"\0")[0], record_id), head, file.read(length), position))
        position = file.tell()
    return records


def _patch(file: BinaryIO, position: int, layout: str, *values: int) -> None:
    file.seek(position)
    file.write(struct.pack(layout, *values))
