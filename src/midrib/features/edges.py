"""The table of superedge features: how a source part compares with its target."""

from typing import NamedTuple

import numpy as np

from midrib.features.points import MEDIAL_MEASURES


class EdgeFeature(NamedTuple):
    kinds: tuple[str, ...]  # of each column; an `offset` turns with the points, and so does its `deviation`
    point_features: tuple[str, ...] = ()
    statistics: tuple[str, ...] = ()  # of those in each part; the edge gets their differences


EDGE_FEATURES = {
    "geometry": EdgeFeature(("offset",) * 3 + ("deviation",) * 3 + ("offset",) * 3 + ("scalar",) * 4),
    "medial_mean": EdgeFeature(("scalar",) * 4, MEDIAL_MEASURES, ("mean",)),
    "medial_range": EdgeFeature(("scalar",) * 8, MEDIAL_MEASURES, ("minimum", "maximum")),
}


def edge_kinds(names: list[str]) -> np.ndarray:
    return np.array([kind for name in names for kind in EDGE_FEATURES[name].kinds])
