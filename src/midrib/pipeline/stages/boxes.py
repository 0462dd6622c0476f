"""The forest's box features of each point's neighbourhood, which Rigotto gave to Superpoint Graph."""

import numpy as np

from midrib.cloud import Table
from midrib.features.tables import Tables
from midrib.geometry.neighbours import knn
from midrib.partition.descriptors import GEOMETRIC_DESCRIPTORS, geometric_descriptors

_NEIGHBOURS = 10
_CHUNK = 1 << 17


def run(tables: Tables) -> Table:
    xyz, heights = tables["prepare"]["xyz"], tables["ground"]["height"]
    boxes = np.empty((len(xyz), len(GEOMETRIC_DESCRIPTORS)), np.float32)
    neighbours = knn(xyz, min(_NEIGHBOURS, len(xyz)))[0] if len(xyz) else np.empty((0, 1), int)
    for start in range(0, len(xyz), _CHUNK):
        rows = neighbours[start : start + _CHUNK]
        owners, rows = np.arange(len(rows)).repeat(rows.shape[1]), rows.ravel()
        boxes[start : start + _CHUNK] = geometric_descriptors(
            xyz[rows], owners, np.zeros((len(rows), 3)), heights[rows]
        )
    # The first two describe normals.
    return dict(zip(GEOMETRIC_DESCRIPTORS[2:], boxes.T[2:], strict=True))
