"""Each point's height above the ground."""

from midrib.cloud import Scene, Table
from midrib.geometry.ground import height_above_ground


def run(prepare: Table, *, scene: Scene, spacing: float) -> Table:
    return {"height": height_above_ground(prepare["xyz"], spacing, scene)}
