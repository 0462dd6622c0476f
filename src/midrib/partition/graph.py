"""The superpoint graph of Landrieu and Simonovsky (2018): which parts adjoin, and how they compare."""

from typing import NamedTuple

import numpy as np

from midrib.geometry.links import as_links, link_keys, links_of_keys
from midrib.geometry.points import as_points
from midrib.kernels.threads import in_slices
from midrib.partition.regions import part_moments, part_shapes, part_sizes

EDGE_FEATURES = (
    *(f"{name}_{axis}" for name in ("offset_mean", "offset_deviation", "centroid_offset") for axis in "xyz"),
    *(f"log_{name}_ratio" for name in ("length", "surface", "volume", "count")),
)
_LEAST_MEASURE = 1e-10  # keeps the logarithms of flat and one-point parts finite


class SuperpointGraph(NamedTuple):
    edges: np.ndarray  # (m, 2) int32 source and target, in both directions, sorted by target and then source
    features: np.ndarray  # (m, 13) float32 `EDGE_FEATURES`: source minus target, or source over target


def superpoint_graph(xyz: np.ndarray, partition: np.ndarray, links: np.ndarray) -> SuperpointGraph:
    """Join the parts that any of `links`, (l, 2) pairs of points, runs between."""
    xyz = as_points(xyz)
    centroids, eigenvalues = part_shapes(partition, xyz)
    pairs, means, deviations = _borders(xyz, partition, as_links(links, len(xyz)))

    edges = np.vstack([pairs, pairs[:, ::-1]])
    sources, targets = edges.T
    measures = np.log(np.c_[np.cumprod(eigenvalues, axis=1), part_sizes(partition)] + _LEAST_MEASURE)
    features = [
        np.vstack([means, -means]),
        np.vstack([deviations, deviations]),
        centroids[sources] - centroids[targets],
        measures[sources] - measures[targets],
    ]
    order = np.lexsort((sources, targets))
    return SuperpointGraph(edges[order], np.hstack(features, dtype=np.float32)[order])


def _borders(xyz: np.ndarray, partition: np.ndarray, links: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return each pair of linked parts, and the mean and deviation of its links, first part minus second."""
    is_crossing = in_slices(lambda rows: np.not_equal(*partition.take(links[rows].T)), len(links))
    links = links.compress(is_crossing, axis=0)
    keys = in_slices(lambda rows: link_keys(partition.take(links[rows])), len(links))
    keys, borders = np.unique(keys, return_inverse=True)

    def offsets_of(rows: slice) -> np.ndarray:
        first, second = partition.take(links[rows].T)
        return np.subtract(*xyz.take(links[rows].T, axis=0)) * np.sign(second - first)[:, None]

    return links_of_keys(keys), *part_moments(borders, in_slices(offsets_of, len(links)))
