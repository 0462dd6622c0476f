"""Gaussian filtering in linear time, on the permutohedral lattice of Adams, Baek and Davis (2010)."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array


class GaussianFilter:
    """Stands for the matrix exp(−‖a − b‖² / 2) of all pairs of rows, normalised symmetrically.

    `filter @ values` takes dense or sparse values.
    """

    def __init__(self, features: np.ndarray) -> None:
        count, dimensions = features.shape
        # A vertex is known by a linear hash of its coordinates, so that a step is one addition.
        factors = np.random.default_rng(0).integers(-(2**63), 2**63 - 1, dimensions + 1)
        keys, weights = _simplices(features, factors)
        vertices, columns = np.unique(keys, return_inverse=True)
        spread = csr_array((weights.ravel(), columns.ravel(), np.arange(count + 1) * (dimensions + 1)))
        blurs = [_blur(vertices, step) for step in factors.sum() - (dimensions + 1) * factors]
        self._steps = [spread.T.tocsr(), *blurs, spread]
        scale = (self @ np.ones(count, np.float32))[:, None] ** -0.5
        self._steps[-1] = spread.multiply(scale).tocsr()
        self._steps[0] = self._steps[-1].T.tocsr()

    def __matmul__(self, values: Any) -> Any:
        for step in self._steps:
            values = step @ values
        return values


def _simplices(features: np.ndarray, factors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the keys of the vertices around each row, and their barycentric weights."""
    size = features.shape[1] + 1
    # An orthonormal basis of the plane in which coordinates sum to zero.
    basis = np.tri(size - 1, size) - np.eye(size - 1, size, 1) * np.arange(size)
    basis /= np.linalg.norm(basis, axis=1, keepdims=True)
    places = features.astype(np.float64) @ basis * np.sqrt(2 / 3)  # in lattice cells

    origins = np.rint(places).astype(np.int64)
    ranks = np.argsort(np.argsort(origins - places, axis=1), axis=1) + origins.sum(axis=1, keepdims=True)
    origins -= ranks // size
    order = np.argsort(-(ranks % size), axis=1)
    remainders = np.take_along_axis(places - origins, order, axis=1)
    weights = np.diff(remainders, axis=1, prepend=remainders[:, -1:] - 1).clip(0)
    steps = factors.sum() - size * factors[order]
    return (size * origins @ factors)[:, None] + steps.cumsum(axis=1) - steps, weights.astype(np.float32)


def _blur(vertices: np.ndarray, step: np.int64) -> csr_array:
    """Return the matrix that adds half of each vertex to its two neighbours along one axis."""
    own, others = np.arange(len(vertices)), np.searchsorted(vertices, vertices + step) % len(vertices)
    exists = vertices[others] == vertices + step
    a, b = own[exists], others[exists]
    weights = np.repeat(np.array([1, 0.5], np.float32), [len(own), 2 * len(a)])
    return csr_array((weights, (np.r_[own, a, b], np.r_[own, b, a])))
