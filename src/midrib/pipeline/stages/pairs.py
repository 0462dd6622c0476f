"""A row for each pair of segments that give each other context. Parts are numbered on through the scales."""

import numpy as np

from midrib.cloud import Table, joined
from midrib.features.tables import Tables, scales_of
from midrib.partition.pairs import segment_pairs

_DISTANCE_IN_SPACINGS, _VOXEL_IN_SPACINGS = 20, 3


def run(tables: Tables, *, spacing: float) -> Table:
    xyz, normals, scales, first = tables["prepare"]["xyz"], tables["normals"]["normal"], [], 0
    for partition in scales_of(tables):
        lengths = _DISTANCE_IN_SPACINGS * spacing, _VOXEL_IN_SPACINGS * spacing
        edges, measures = segment_pairs(xyz, partition, normals, *lengths)
        scales.append({"edges": edges + np.int32(first), "features": measures})
        first += partition.max(initial=-1) + 1
    return joined(scales)
