"""Cut pursuit: dividing a graph into connected parts on which its features are nearly constant."""

from numbers import Real

import numpy as np

from midrib.errors import MidribError
from midrib.partition.pursuit.building import checked, problem_of
from midrib.partition.pursuit.levels import pursue
from midrib.partition.pursuit.merging import merged


def cut_pursuit(
    features: np.ndarray, edges: np.ndarray, weights: np.ndarray, strength: float, *, min_size: int = 1
) -> np.ndarray:
    """Return each vertex's part, as int32 from 0. Every part is connected.

    The parts approximately minimise sum |g - f|^2 + strength * (weight of the edges between parts), where
    g is the mean of the features f over a vertex's part.

    Args:
        features: (n, width).
        edges: (m, 2) vertex indices, each undirected edge once. Repeats add their weights.
        weights: (m,), none negative.
        strength: higher gives larger parts. Superpoint Graph's mu is half of it.
        min_size: smaller parts then join the neighbour that costs the least energy, if they have one.
    """
    if not (isinstance(min_size, Real) and min_size >= 0):
        raise MidribError(f"min_size must be a number of vertices, not {min_size!r}")
    features, edges, prices = checked(features, edges, weights, strength)
    if len(edges) == 0:
        return np.arange(len(features), dtype=np.int32)
    problem, vertices = problem_of(features, edges, prices)
    labels, parts = pursue(problem)
    return merged(parts, min_size)[0].take(labels).take(vertices).astype(np.int32)


def energy(
    features: np.ndarray, edges: np.ndarray, weights: np.ndarray, strength: float, labels: np.ndarray
) -> float:
    """Return what `cut_pursuit` minimises, for any labels."""
    features, edges, prices = checked(features, edges, weights, strength)
    if np.shape(labels) != (len(features),):
        raise MidribError(
            f"labels must have the shape ({len(features)},), one per vertex, not {np.shape(labels)}"
        )
    _, parts, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    error = sum(
        np.square(column - (np.bincount(parts, column) / sizes)[parts]).sum() for column in features.T
    )
    return float(error + prices[parts[edges[:, 0]] != parts[edges[:, 1]]].sum())
