"""Turning a user's arrays into a problem."""

from numbers import Real

import numpy as np

from midrib.errors import MidribError
from midrib.kernels.jit import kernel
from midrib.partition.pursuit.problem import Problem, reduced

_PATCH = 4096  # vertices that are numbered together
_LARGEST_FEATURE = 1e60
_HIGHEST_PRICE = 1e200  # more than any cut can gain, yet safe to add up


def checked(
    features: np.ndarray, edges: np.ndarray, weights: np.ndarray, strength: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return float64 features, uint32 edges and what it costs to cut each edge."""
    features, edges, weights = (
        _numbers(features, "features"),
        _numbers(edges, "edges"),
        _numbers(weights, "weights"),
    )
    if features.ndim != 2:
        raise MidribError(f"features must have the shape (n, width), not {features.shape}")
    if edges.shape == (0,):
        edges = edges.reshape(0, 2)
    if edges.ndim != 2 or edges.shape[1] != 2:
        raise MidribError(f"edges must have the shape (m, 2), not {edges.shape}")
    if weights.shape != (len(edges),):
        raise MidribError(f"weights must have the shape ({len(edges)},), one per edge, not {weights.shape}")
    if not float(np.abs(features).max(initial=0)) < _LARGEST_FEATURE:
        raise MidribError(f"some features are NaN, infinite or beyond {_LARGEST_FEATURE:g}")
    if len(edges):
        if edges.dtype.kind not in "iu":
            raise MidribError(f"edges must hold integer indices, not {edges.dtype}")
        for index in edges.min(), edges.max():
            if not 0 <= index < len(features):
                raise MidribError(f"an edge names vertex {index}, out of range for {len(features)} vertices")
        for weight in weights.min(), weights.max():
            if not 0 <= weight < np.inf:
                raise MidribError(f"weights must be finite and not negative, but one is {weight}")
    if not (isinstance(strength, Real) and 0 <= float(strength) < np.inf):
        raise MidribError(f"strength must be a finite number and not negative, but is {strength!r}")
    with np.errstate(over="ignore"):
        prices = np.multiply(weights, strength, dtype=np.float64)
    np.minimum(prices, _HIGHEST_PRICE, out=prices)
    return np.require(features, np.float64, ["C", "W"]), edges.astype(np.uint32, order="C"), prices


def problem_of(features: np.ndarray, edges: np.ndarray, prices: np.ndarray) -> tuple[Problem, np.ndarray]:
    """Return a problem without loops or repeated edges, and each point's vertex in it.

    Neighbours get close numbers whatever order they came in, which keeps later work in the cache.
    """
    count, arcs = len(features), 2 * len(edges)
    starts, stops = np.zeros(count, np.int64), np.zeros(count, np.int64)
    given = Problem(features, np.ones(count), starts, stops, np.empty(arcs, np.uint32), np.empty(arcs))
    _fill_arcs(edges, prices, given)
    vertices = np.empty(count, np.uint32)
    _number_by_patch(given, np.zeros(count, np.bool_), np.empty(count, np.uint32), vertices)
    return reduced(given, vertices, count), vertices


def _numbers(values: np.ndarray, name: str) -> np.ndarray:
    values = np.asarray(values)
    if values.dtype.kind not in "biuf":
        raise MidribError(f"{name} must hold real numbers, not {values.dtype}")
    return values


@kernel
def _fill_arcs(edges: np.ndarray, prices: np.ndarray, problem: Problem) -> None:
    starts, stops = problem.starts, problem.stops
    for edge in range(len(edges)):
        stops[edges[edge, 0]] += 1
        stops[edges[edge, 1]] += 1
    total = 0
    for vertex in range(len(starts)):
        starts[vertex], stops[vertex], total = total, total, total + stops[vertex]
    for edge in range(len(edges)):
        for end in range(2):
            tail = edges[edge, end]
            problem.heads[stops[tail]], problem.prices[stops[tail]] = edges[edge, 1 - end], prices[edge]
            stops[tail] += 1


@kernel
def _number_by_patch(problem: Problem, seen: np.ndarray, queue: np.ndarray, numbers: np.ndarray) -> None:
    """Search breadth first from each vertex not yet seen, until the patch is full."""
    done = queued = 0
    for seed in range(len(seen)):
        if seen[seed]:
            continue
        seen[seed], queue[queued], full = True, seed, queued + _PATCH
        queued += 1
        while done < queued:
            vertex = queue[done]
            numbers[vertex] = done
            done += 1
            if queued < full:
                for arc in range(problem.starts[vertex], problem.stops[vertex]):
                    head = problem.heads[arc]
                    if not seen[head]:
                        seen[head], queue[queued] = True, head
                        queued += 1
