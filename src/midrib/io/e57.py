"""E57, through pye57. All scans of a file make one cloud, each moved by its pose."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from pye57 import E57, ScanHeader, libe57
from pye57.utils import convert_spherical_to_cartesian, get_node
from pyquaternion import Quaternion

from midrib.cloud import joined
from midrib.crs import Crs
from midrib.errors import MidribError
from midrib.io.failures import check_complete
from midrib.io.fields import RGB, XYZ, Fields, fits, length_of
from midrib.io.scans import CHUNK_POINTS, LoadedScan

_CARTESIAN = "cartesianX", "cartesianY", "cartesianZ"
_SPHERICAL = "sphericalRange", "sphericalAzimuth", "sphericalElevation"
_NORMAL = "normalX", "normalY", "normalZ"
_COLOUR = "colorRed", "colorGreen", "colorBlue"


class E57Scan(LoadedScan):
    crs = Crs("E57 scan")  # The format allows only metres.

    def __init__(self, scans: list[Fields]) -> None:
        names = dict.fromkeys([*XYZ, *(name for scan in scans for name in scan)])
        filled = [
            {name: scan.get(name, np.zeros(length_of(scan), np.uint8)) for name in names} for scan in scans
        ]
        self.fields = joined(filled) if scans else {axis: np.empty(0) for axis in XYZ}
        if len(scans) > 1:
            self.fields["scan"] = np.repeat(
                np.arange(len(scans), dtype=np.int32), list(map(length_of, scans))
            )


def load(path: Path, columns: Sequence[str] | None) -> E57Scan:
    with path.open("rb") as file:
        signature, promised = file.read(16)[:8], int.from_bytes(file.read(8), "little")
    if signature != b"ASTM-E57":
        raise MidribError("this is not an E57 file; correct its suffix, or export it again")
    if promised > (size := path.stat().st_size):
        raise MidribError(
            f"cut off: the header promises {promised} bytes, but there are {size}; copy it again"
        )
    with E57(str(path)) as e57:
        return E57Scan([_fields(e57, e57.get_header(index)) for index in range(e57.scan_count)])


def _fields(e57: E57, header: ScanHeader) -> Fields:
    stored = _read(e57, header)
    rotation, translation = _pose(header)
    xyz = _positions(stored) @ rotation.T + translation
    fields = dict(zip(XYZ, xyz.T, strict=True))
    if stored.keys() >= set(_COLOUR):
        for band, name in zip(RGB, _COLOUR, strict=True):
            least, most = _limits(header, name)
            fields[band] = ((stored.pop(name) - least) / (most - least)).clip(0, 1).astype(np.float32)
    if stored.keys() >= set(_NORMAL):
        normals = np.column_stack([stored.pop(name) for name in _NORMAL]) @ rotation.T
        fields.update(zip(_NORMAL, normals.astype(np.float32).T, strict=True))
    return fields | {name: _narrowed(values) for name, values in stored.items()}


def _read(e57: E57, header: ScanHeader) -> Fields:
    """Read every number as a double: pye57's own buffers are too narrow for 16-bit colour."""
    prototype = libe57.StructureNode(header.points.prototype())
    numeric = libe57.FloatNode, libe57.IntegerNode, libe57.ScaledIntegerNode
    names = [name for name in header.point_fields if isinstance(get_node(prototype, name), numeric)]
    size = min(header.point_count, CHUNK_POINTS)
    arrays, buffers = {name: np.empty(size) for name in names}, libe57.VectorSourceDestBuffer()
    chunks = [{name: np.empty(0) for name in names}]
    if size:
        for name, array in arrays.items():
            buffers.append(libe57.SourceDestBuffer(e57.image_file, name, array, size, True, True))
        reader = header.points.reader(buffers)
        while count := reader.read():
            chunks.append({name: array[:count].copy() for name, array in arrays.items()})
        reader.close()
    check_complete(header.point_count, sum(map(length_of, chunks)))
    return {name.rpartition(":")[2]: values for name, values in joined(chunks).items()}


def _positions(stored: Fields) -> np.ndarray:
    """Take the coordinates out of the fields, with NaN where the scanner got no return."""
    system, names = ("cartesian", _CARTESIAN) if _CARTESIAN[0] in stored else ("spherical", _SPHERICAL)
    xyz = np.column_stack([stored.pop(name) for name in names])
    xyz[np.flatnonzero(stored.pop(f"{system}InvalidState", np.zeros(0)))] = np.nan
    return xyz if system == "cartesian" else convert_spherical_to_cartesian(xyz)


def _pose(header: ScanHeader) -> tuple[np.ndarray, np.ndarray]:
    """Go by the parts' names: pye57 goes by their order, which the format leaves open."""

    def part(name: str, axes: str) -> list[float]:
        return [_value(header, f"pose/{name}/{axis}") or 0.0 for axis in axes]

    turn = part("rotation", "wxyz")
    return Quaternion(turn).rotation_matrix if any(turn) else np.eye(3), np.array(part("translation", "xyz"))


def _limits(header: ScanHeader, name: str) -> tuple[float, float]:
    least, most = (_value(header, f"colorLimits/{name}{end}") or 0.0 for end in ("Minimum", "Maximum"))
    if most > least:
        return least, most
    node = get_node(libe57.StructureNode(header.points.prototype()), name)
    if isinstance(node, libe57.ScaledIntegerNode):
        return node.scaledMinimum(), node.scaledMaximum()
    return (node.minimum(), node.maximum()) if 0 <= node.minimum() < node.maximum() <= 65535 else (0, 255)


def _value(header: ScanHeader, path: str) -> float | None:
    if not header.node.isDefined(path):
        return None
    node = get_node(header.node, path)
    return node.scaledValue() if isinstance(node, libe57.ScaledIntegerNode) else node.value()


def _narrowed(values: np.ndarray) -> np.ndarray:
    return values.astype(next((t for t in (np.uint16, np.int32, np.float32) if fits(values, t)), np.float64))
