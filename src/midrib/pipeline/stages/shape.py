"""The shape of each point's neighbourhood."""

from midrib.cloud import Table
from midrib.features.points import SHAPE
from midrib.features.tables import Tables
from midrib.geometry.shape import shape_features


def run(tables: Tables, *, k: int) -> Table:
    return dict(zip(SHAPE, shape_features(tables["prepare"]["xyz"], k).T, strict=True))
