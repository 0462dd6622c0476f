"""Each point's neighbours in three shells by distance, as Rigotto proposed to entangle Superpoint Graph."""

import numpy as np

from midrib.cloud import Table
from midrib.features.points import SHELLS
from midrib.features.tables import Tables
from midrib.geometry.neighbours import knn

_SHELL_POINTS = 8


def run(tables: Tables) -> Table:
    xyz, rgb = tables["prepare"]["xyz"], tables["prepare"].get("rgb")
    k = SHELLS * _SHELL_POINTS
    neighbours = knn(xyz, min(k + 1, len(xyz)))[0] if len(xyz) else np.empty((0, 1), int)
    # In a cloud with too few points, the farthest stands in for the rest.
    shells = np.split(neighbours[:, np.minimum(np.arange(1, k + 1), neighbours.shape[1] - 1)], SHELLS, axis=1)
    offsets = [(xyz[rows].mean(axis=1) - xyz).astype(np.float32) for rows in shells]
    table = {"offsets": np.hstack(offsets), "distances": np.linalg.norm(offsets, axis=2).T}
    if rgb is not None:
        table["colours"] = np.hstack(
            [each(rgb[rows], axis=1) for rows in shells for each in (np.mean, np.std)]
        )
    return table
