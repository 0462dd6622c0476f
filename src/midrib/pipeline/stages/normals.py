"""Unit normals that point into free space."""

from typing import Literal

from midrib.cloud import Scene, Table
from midrib.geometry.normals import estimate_normals
from midrib.geometry.orientation import Method, orient_normals
from midrib.geometry.points import unit_normals


def run(prepare: Table, *, scene: Scene, k: int, orientation: Method | Literal["file"]) -> Table:
    xyz = prepare["xyz"]
    if orientation == "file":
        # A file without points need not have the channel.
        return {"normal": unit_normals(prepare["normal"] if len(xyz) else xyz, len(xyz))}
    return {"normal": orient_normals(xyz, estimate_normals(xyz, k), scene, orientation)}
