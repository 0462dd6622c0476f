"""Unit normals that point into free space."""

from typing import Literal

from midrib.cloud import Scene, Table
from midrib.features.tables import Tables
from midrib.geometry.normals import estimate_normals
from midrib.geometry.orientation import Method, orient_normals
from midrib.geometry.points import unit_normals


def run(tables: Tables, *, scene: Scene, k: int, orientation: Method | Literal["file"]) -> Table:
    prepare = tables["prepare"]
    xyz = prepare["xyz"]
    if orientation == "file":
        # A file without points need not have the channel.
        return {"normal": unit_normals(prepare["normal"] if len(xyz) else xyz, len(xyz))}
    return {"normal": orient_normals(xyz, estimate_normals(xyz, k), scene, orientation)}
