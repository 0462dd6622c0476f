"""Clouds of which few points are labelled."""

import zlib

import numpy as np

from midrib.cloud import has_position
from midrib.geometry.neighbours import knn

SPARSE_SHARE = 0.2  # a cloud with fewer labels cannot afford to lose any to thinning


def with_labels_hidden(labels: np.ndarray, share: float, seed: int, cloud: str) -> np.ndarray:
    """Leave each point its label with the probability `share`."""
    if share == 1:
        return labels
    return np.where(
        np.random.default_rng([seed, zlib.crc32(cloud.encode())]).random(len(labels)) < share, labels, -1
    )


def label_sources(xyz: np.ndarray, labels: np.ndarray, kept: np.ndarray, reach: float) -> np.ndarray:
    """Return the row whose label each kept point takes: its own, or else one thinned away beside it."""
    sources, labelled = kept.copy(), np.flatnonzero((labels >= 0) & has_position(xyz))
    if len(kept):
        nearest, distances = (column[:, 0] for column in knn(xyz[kept], 1, xyz[labelled]))
        is_heir = (distances <= reach) & (labels[kept[nearest]] < 0)
        sources[nearest[is_heir]] = labelled[is_heir]
    return sources
