"""Gaussian filtering in linear time, on the permutohedral lattice of Adams, Baek and Davis (2010)."""

from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from midrib.kernels.numbering import Numbering, numbered, numbers_of
from midrib.kernels.threads import thread_map

_ROWS = 1 << 14  # whose simplices are found at once


class GaussianFilter:
    """Stands for the matrix exp(−‖a − b‖² / 2) of all pairs of rows, normalised symmetrically.

    `filter @ values` takes dense or sparse values.
    """

    def __init__(self, features: np.ndarray) -> None:
        count, dimensions = features.shape
        # A vertex is known by a linear hash of its coordinates, so that a step is one addition.
        factors = np.random.default_rng(0).integers(-(2**63), 2**63 - 1, dimensions + 1)
        simplices = thread_map(partial(_simplices, factors), np.array_split(features, count // _ROWS + 1))
        keys, weights = (np.concatenate(arrays).ravel() for arrays in zip(*simplices, strict=True))
        # Numbered as the points come, neighbours on the lattice are mostly near in memory.
        vertices, columns = numbered(keys)
        spread = csr_array((weights, columns, np.arange(0, len(keys) + 1, dimensions + 1, dtype=np.int32)))
        steps = factors.sum() - (dimensions + 1) * factors
        self._steps = [spread.T, *thread_map(partial(_blur, vertices), list(steps)), spread]
        spread.data *= (self @ np.ones(count, np.float32)).repeat(dimensions + 1) ** -0.5
        self._steps[0] = spread.T.tocsr()

    def __matmul__(self, values: Any) -> Any:
        for step in self._steps:
            values = step @ values
        return values


def _simplices(factors: np.ndarray, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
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


def _blur(vertices: Numbering, step: np.int64) -> csr_array:
    """Return the matrix that adds half of each vertex to its two neighbours along one axis."""
    after = numbers_of(vertices, vertices.keys.view(np.int64) + step)
    own, before = np.arange(len(after), dtype=np.int32), np.full(len(after) + 1, -1, np.int32)
    before[after] = own
    columns = np.column_stack([own, before[:-1], after])
    exists = columns >= 0
    weights = np.broadcast_to(np.array([1, 0.5, 0.5], np.float32), exists.shape)
    starts = np.r_[0, exists.cumsum(dtype=np.int32)[2::3]].astype(np.int32)
    return csr_array((weights[exists], columns[exists], starts))
