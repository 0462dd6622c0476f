"""Each point's height above the ground."""

from typing import Literal

import numpy as np

from midrib.cloud import Scene, Table
from midrib.features.tables import Tables, corner_of
from midrib.geometry.ground import height_above_ground
from midrib.geometry.levelling import floor_level


def run(tables: Tables, *, scene: Scene, spacing: float, method: Literal["local", "floor"]) -> Table:
    xyz = tables["prepare"]["xyz"]
    if method == "floor":
        return {"height": (xyz[:, 2] - floor_level(xyz, np.array([0, 0, 1.0]))).astype(np.float32)}
    return {"height": height_above_ground(xyz, spacing, scene, corner_of(tables))}
