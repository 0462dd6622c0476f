"""Each point's two medial balls. The rest of their geometry follows from these columns and the normals."""

import logging

import numpy as np

from midrib.cloud import Table
from midrib.features.tables import Tables
from midrib.medial.balls import medial_axis

log = logging.getLogger(__name__)


def run(tables: Tables, *, radius: float, planar_deg: float, preserve_deg: float) -> Table:
    prepare, normals = tables["prepare"], tables["normals"]
    if without := np.count_nonzero(~normals["normal"].any(axis=1)):
        log.warning(
            "%.1f%% of a cloud's points have no normal, and so no balls", 100 * without / len(prepare["xyz"])
        )
    atoms = medial_axis(prepare["xyz"], normals["normal"], radius, planar_deg, preserve_deg)
    return {
        f"{side}_{column}": getattr(balls, column)
        for side, balls in atoms._asdict().items()
        for column in ("radius", "touched")
    }
