"""Each point's height above the ground."""

from midrib.cloud import Scene, Table
from midrib.features.tables import Tables
from midrib.geometry.ground import height_above_ground


def run(tables: Tables, *, scene: Scene, spacing: float) -> Table:
    return {"height": height_above_ground(tables["prepare"]["xyz"], spacing, scene)}
