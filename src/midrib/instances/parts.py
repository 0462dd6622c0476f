"""Instances that need no network: the connected parts of each class, and the clearing of fragments."""

import numpy as np

from midrib.geometry.cells import grid_of, least_per_cell
from midrib.geometry.components import components_where
from midrib.geometry.links import nearest_others
from midrib.geometry.neighbours import knn
from midrib.geometry.points import localised

_GAP_IN_SPACINGS = 3
_LINKS = 12
_FRAGMENT_SHARE = 0.25  # of a class's typical instance


def connected_parts(xyz: np.ndarray, labels: np.ndarray, spacing: float) -> np.ndarray:
    """Number the connected parts of each class from 0. A point whose label is negative gets -1."""
    parts = np.full(len(xyz), -1)
    for label in np.unique(labels[labels >= 0]):
        rows = np.flatnonzero(labels == label)
        parts[rows] = _connected(localised(xyz[rows]), spacing) + parts.max() + 1
    return parts


def _connected(points: np.ndarray, spacing: float) -> np.ndarray:
    grid, cells = grid_of(points, spacing)
    firsts = least_per_cell(cells, np.zeros(len(cells)), grid.occupied)
    neighbours, distances = nearest_others(points[firsts], _LINKS)
    return components_where(neighbours, lambda rows: distances[rows] <= _GAP_IN_SPACINGS * spacing)[cells]


def intersected(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Number each pair of ids from 0. A point whose id is negative in either gets -1."""
    known, pairs = (first >= 0) & (second >= 0), np.full(len(first), -1)
    compact = np.unique(first[known], return_inverse=True)[1]
    pairs[known] = np.unique(compact * (second.max(initial=0) + 1) + second[known], return_inverse=True)[1]
    return pairs


def classes_of(instances: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return the class of each instance. All the points of one have the same."""
    classes = np.zeros(instances.max(initial=-1) + 1, np.int64)
    classes[instances[instances >= 0]] = labels[instances >= 0]
    return classes


def fragment_sizes(clouds: list[tuple[np.ndarray, np.ndarray]], classes: int) -> np.ndarray:
    """From the instances and labels of clouds, return the most points that a fragment of each class has."""
    sizes = np.concatenate([np.bincount(instances[instances >= 0]) for instances, _ in clouds])
    owners = np.concatenate([classes_of(*cloud) for cloud in clouds])
    by_class = [sizes[(owners == label) & (sizes > 0)] for label in range(classes)]
    return np.array([_FRAGMENT_SHARE * each.mean() if len(each) else 0 for each in by_class])


def without_fragments(
    instances: np.ndarray, labels: np.ndarray, points: np.ndarray, sizes: np.ndarray, spacing: float
) -> np.ndarray:
    """Give each point of a fragment to an instance of its class close by, or else -1."""
    counts = np.bincount(instances + 1)[instances + 1]
    is_whole = (instances >= 0) & (counts > sizes[labels])
    cleared = np.where(is_whole, instances, -1)
    for label in np.unique(labels[is_whole]):
        whole, loose = (np.flatnonzero((labels == label) & mask) for mask in (is_whole, ~is_whole))
        if len(loose):
            nearest, distances = (column[:, 0] for column in knn(points[whole], 1, points[loose]))
            cleared[loose] = np.where(
                distances <= 2 * _GAP_IN_SPACINGS * spacing, instances[whole[nearest]], -1
            )
    return cleared
