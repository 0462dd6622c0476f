"""The table of region features: what a forest is told about each segment."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from midrib.features.points import FEATURES, point_features
from midrib.features.tables import Tables, scales_of
from midrib.kernels.threads import thread_map
from midrib.partition.descriptors import GEOMETRIC_DESCRIPTORS, channel_descriptors, geometric_descriptors
from midrib.partition.frames import Frames, frames_of
from midrib.partition.surroundings import SURROUNDING_DESCRIPTORS, surrounding_descriptors


class RegionFeature(NamedTuple):
    columns: Callable[[list[str]], list[str]]  # from the names of the point features' columns
    compute: Callable[[Frames, np.ndarray, np.ndarray, float], np.ndarray]  # heights, those columns, spacing


REGION_FEATURES = {
    "geometry": RegionFeature(
        lambda points: [*GEOMETRIC_DESCRIPTORS],
        lambda frames, heights, values, spacing: geometric_descriptors(frames, heights),
    ),
    "surroundings": RegionFeature(
        lambda points: [*SURROUNDING_DESCRIPTORS, *(f"{name}_contrast" for name in points)],
        surrounding_descriptors,
    ),
}


def region_features(regions: list[str], features: list[str], tables: Tables, spacing: float) -> np.ndarray:
    """Return a row for each part of every scale: its point features' means and deviations, then `regions`."""
    values = point_features(features, tables, spacing)

    def describe(partition: np.ndarray) -> np.ndarray:
        columns = [channel_descriptors(partition, values)]
        if regions:
            frames = frames_of(tables["prepare"]["xyz"], partition, tables["normals"]["normal"])
            heights = tables["ground"]["height"]
            columns += [REGION_FEATURES[name].compute(frames, heights, values, spacing) for name in regions]
        return np.hstack(columns)

    return np.vstack(thread_map(describe, scales_of(tables)))


def region_columns(regions: list[str], features: list[str]) -> list[str]:
    widths = {name: FEATURES[name].width for name in features}
    points = [name + f"_{i}" * (width > 1) for name, width in widths.items() for i in range(width)]
    statistics = [f"{name}_{statistic}" for statistic in ("mean", "deviation") for name in points]
    return statistics + [column for name in regions for column in REGION_FEATURES[name].columns(points)]


def region_column_features(regions: list[str], features: list[str]) -> list[str]:
    """Return the feature behind each column: a point feature for its statistics, or else itself."""
    points = [name for name in features for _ in range(FEATURES[name].width)]
    others = [column for name in regions for column in REGION_FEATURES[name].columns(points)]
    return 2 * points + [column.removesuffix("_contrast") for column in others]
