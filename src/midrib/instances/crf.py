"""JSIS3D's multi-value conditional random field: mean-field inference over classes and objects at once.

Both fields are smoothed by the same Gaussian kernels. The coupling rewards a point for having the class of
the other points of its object, and for joining an object of its class. A point's belief in objects is a
sparse row, so the time is linear in the points however many objects there are.
"""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from midrib.geometry.cells import least_per_cell
from midrib.instances.merging import one_hot
from midrib.kernels.threads import thread_map

OWN_OBJECT_ODDS = 30  # for the object that a point starts in, against any other
PSEUDO_COUNT = 1.0  # of every class in every object
LEAST_PROBABILITY = 1e-3
_LEAST_BELIEF = 1e-3

Kernel = tuple[float, Any]  # a weight, and an (n, n) matrix or whatever multiplies as one


def mean_field(
    probabilities: np.ndarray, objects: np.ndarray, kernels: Sequence[Kernel], coupling: float, steps: int
) -> tuple[np.ndarray, csr_array]:
    """Return each point's beliefs in the classes and in the objects, which are numbered from 0."""
    class_beliefs, object_beliefs = probabilities, one_hot(objects)
    class_prior, object_prior = np.log(probabilities.clip(LEAST_PROBABILITY)), one_hot(objects)
    object_prior.data[:] = np.log(OWN_OBJECT_ODDS)
    for _ in range(steps):
        messages = thread_map(_message, list(product([object_beliefs, class_beliefs], kernels[::-1])))
        object_scores = sum(messages[: len(kernels)], object_prior)
        class_scores = sum(messages[len(kernels) :], class_prior)
        points, candidates = object_scores.tocoo().coords
        starts, beliefs = object_scores.indptr[:-1], object_beliefs[points, candidates][:, None]

        # The share of each class among the other points of each object that a point might belong to.
        counts = (object_beliefs.T @ class_beliefs)[candidates] - beliefs * class_beliefs[points]
        counts = counts.clip(0) + PSEUDO_COUNT
        fit = coupling * np.log(counts / counts.sum(axis=1, keepdims=True))
        object_scores.data += np.einsum("ij,ij->i", fit, class_beliefs[points])
        class_beliefs = softmax(class_scores + np.add.reduceat(beliefs * fit, starts), axis=1)
        object_beliefs = _sparse_softmax(object_scores, points)
    return class_beliefs, object_beliefs


def likeliest_objects(beliefs: csr_array) -> np.ndarray:
    """SciPy's own `argmax` goes a row at a time."""
    return beliefs.indices[least_per_cell(beliefs.tocoo().row, -beliefs.data, beliefs.shape[0])]


def _message(task: tuple[Any, Kernel]) -> Any:
    beliefs, (weight, kernel) = task
    return weight * (kernel @ beliefs)


def _sparse_softmax(scores: csr_array, rows: np.ndarray) -> csr_array:
    """Normalise the stored entries of each row, and drop those that come to next to nothing."""
    starts, beliefs = scores.indptr[:-1], scores.copy()
    odds = np.exp(scores.data - np.maximum.reduceat(scores.data, starts)[rows])
    odds[odds < _LEAST_BELIEF] = 0
    beliefs.data = odds / np.add.reduceat(odds, starts)[rows]
    beliefs.eliminate_zeros()
    return beliefs
