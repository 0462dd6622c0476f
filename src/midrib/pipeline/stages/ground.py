"""Each point's height above the ground."""

from midrib.cloud import Table
from midrib.geometry.ground import height_above_ground
from midrib.geometry.points import Scene


def run(prepare: Table, *, scene: Scene, spacing: float) -> Table:
    return {"height": height_above_ground(prepare["xyz"], spacing, scene)}
