"""The forest's box features of each point's neighbourhood, which Rigotto gave to Superpoint Graph."""

import numpy as np

from midrib.cloud import Table
from midrib.features.tables import Tables
from midrib.geometry.neighbours import map_neighbourhoods
from midrib.partition.descriptors import GEOMETRIC_DESCRIPTORS, geometric_descriptors
from midrib.partition.frames import frames_of

_NEIGHBOURS = 10
_OF_BOXES = slice(2, None)  # The first two descriptors are of normals.


def run(tables: Tables) -> Table:
    xyz, heights = tables["prepare"]["xyz"], tables["ground"]["height"]
    names = GEOMETRIC_DESCRIPTORS[_OF_BOXES]
    boxes = np.empty((len(xyz), len(names)), np.float32)

    def describe(rows: np.ndarray, neighbours: np.ndarray) -> None:
        owners, members = np.arange(len(rows), dtype=np.int32).repeat(neighbours.shape[1]), neighbours.ravel()
        frames = frames_of(xyz.take(members, axis=0), owners, np.zeros((len(members), 3), np.float32))
        boxes[rows] = geometric_descriptors(frames, heights.take(members))[:, _OF_BOXES]

    map_neighbourhoods(xyz, _NEIGHBOURS, describe)
    return dict(zip(names, boxes.T, strict=True))
