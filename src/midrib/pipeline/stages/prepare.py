"""Crop, level, thin and clean a cloud. `row` says where each point that is left came from."""

from typing import Any

import numpy as np

from midrib.cloud import Scene, Table, has_position, rows_of
from midrib.features.tables import Tables
from midrib.geometry.sampling import SAME_PLACE, inliers, spaced_sample, voxel_sample
from midrib.io.fields import WITHHELD
from midrib.pipeline.frame import transformed
from midrib.pipeline.levelling import levelling_turn


def run(
    tables: Tables,
    *,
    level: Scene | None,
    crop: dict[str, Any] | None,
    voxel: float,
    min_distance: float,
    outliers: dict[str, Any] | None,
    noise: float,
) -> Table:
    ingest = tables["ingest"]
    xyz = ingest["xyz"]
    wanted = has_position(xyz) & ~ingest.get(WITHHELD, np.False_)
    for axis, name in enumerate("xyz"):
        if crop and crop[name]:
            wanted &= (xyz[:, axis] >= min(crop[name])) & (xyz[:, axis] <= max(crop[name]))
    rows = np.flatnonzero(wanted)
    if level:
        ingest = transformed(ingest, levelling_turn(xyz, level, nearly_upright=True))
        xyz = ingest["xyz"]
    if "whole" not in tables:  # A tile comes thinned.
        rows = rows[np.sort(voxel_sample(xyz if wanted.all() else xyz[rows], max(voxel, SAME_PLACE)))]
    if min_distance:
        rows = rows[spaced_sample(xyz[rows], min_distance)]
    if outliers:
        rows = rows[inliers(xyz[rows], **outliers)]

    prepared = rows_of(ingest, rows) | {"row": rows}
    if noise:
        prepared["xyz"] += np.random.default_rng(len(rows)).normal(0, noise, (len(rows), 3))
    return prepared
