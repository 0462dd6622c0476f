"""A cloud as the stages take it: in metres with z up, and without its labels."""

import logging
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from midrib.cloud import Cloud, Scene, Table, has_position
from midrib.crs import Crs
from midrib.io.clouds import CloudFile, sample_stride
from midrib.io.fields import WITHHELD, is_numeric
from midrib.io.scans import chunk_rows
from midrib.pipeline.description import Frame

_DEGREES = Crs("longitude and latitude", "degrees")
_TALLER_THAN_WIDE = 100  # in degrees and metres, a kilometre of flat land is a thousand times so

log = logging.getLogger(__name__)


class Stream(NamedTuple):
    """A cloud of any size, a chunk at a time."""

    name: str
    points: int
    sample: Cloud
    chunks: Callable[[], Iterator[Cloud]]


def stream_of(source: Cloud | CloudFile) -> Stream:
    if isinstance(source, CloudFile):
        return Stream(str(source.path), len(source), source.overview.sample, source.chunks)
    sample = source[:: sample_stride(len(source))]
    return Stream(
        "the cloud", len(source), sample, lambda: (source[rows] for rows in chunk_rows(len(source)))
    )


def to_metres(stream: Stream, given: Frame, scene: Scene, trained: Frame | None = None) -> np.ndarray:
    """Return the matrix to metres with z up: as it is given, else by the cloud's CRS, else as `trained`."""
    otherwise = trained or Frame()
    xyz = stream.sample.xyz[has_position(stream.sample.xyz)]
    if len(xyz) == 0:
        return np.eye(3)
    crs = None if given.units else _believable_crs(stream, xyz)
    up = given.up or ("z" if crs else otherwise.up) or "z"
    if crs is None:
        units = given.units or otherwise.units or 1.0
        crs = _DEGREES if units == "degrees" else Crs("given", "plane", units, units)
    if crs.units != "metres":
        log.info("%s: taken to be in %s", stream.name, crs.units)
    matrix = crs.to_metres(np.median(xyz, axis=0))
    if up != "auto":
        return _turn_up(up) @ matrix
    from midrib.pipeline.levelling import levelling_turn  # Reading a file otherwise needs no numba.

    return levelling_turn(xyz @ matrix.T, scene, nearly_upright=False) @ matrix


def transformed(points: Table, matrix: np.ndarray) -> Table:
    if np.array_equal(matrix, np.eye(3)):
        return points
    moved = {"xyz": np.where(has_position(points["xyz"])[:, None], points["xyz"], np.nan) @ matrix.T}
    return (
        points | moved | ({"normal": points["normal"] @ rotation_in(matrix).T} if "normal" in points else {})
    )


def ingested(cloud: Cloud, matrix: np.ndarray) -> Table:
    table = transformed({"xyz": cloud.xyz, **cloud.channels}, matrix)
    if WITHHELD in cloud.extras and is_numeric(cloud.extras[WITHHELD]):
        table[WITHHELD] = cloud.extras[WITHHELD] > 0
    return table


def rotation_in(matrix: np.ndarray) -> np.ndarray:
    return (matrix / np.linalg.norm(matrix, axis=1, keepdims=True)).astype(np.float32)


def _believable_crs(stream: Stream, xyz: np.ndarray) -> Crs | None:
    """Return the cloud's CRS, unless its coordinates plainly say something else."""
    crs = stream.sample.crs
    on_the_globe = bool(np.all(np.abs(xyz[:, :2]) <= (360, 100)))
    if crs and crs.kind == "degrees" and not on_the_globe:
        log.warning(
            "%s: its CRS says degrees, which its coordinates cannot be; the CRS is ignored", stream.name
        )
        return None
    *across, height = np.ptp(np.quantile(xyz, [0.05, 0.95], axis=0), axis=0)
    if not crs and on_the_globe and 0 < min(across) <= max(across) < min(1, height / _TALLER_THAN_WIDE):
        log.warning("%s: has no CRS, and x and y look like degrees; if they are not, set units", stream.name)
        return _DEGREES
    return crs


def _turn_up(up: str) -> np.ndarray:
    """Turn, never mirror."""
    turn = np.roll(np.eye(3), 2 - "xyz".index(up[-1]), axis=0)
    return turn * [[1], [-1], [-1]] if up.startswith("-") else turn
