"""Greedy merging of neighbouring parts."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from midrib.kernels.jit import inlined, kernel
from midrib.kernels.threads import in_parallel
from midrib.partition.pursuit.problem import GRAIN, Problem, numbered, reduced, squared_distance

_SHARE = 0.7  # of the merges that pay, the clearest go first, since each changes what suits its neighbours
_FEW = 1 / 16  # once no more of the vertices want to merge, holding some back is not worth a round
_SAMPLE = 1024
_TINY = 1e-300  # lets equal values merge across a free edge


class Wishes(NamedTuple):
    partners: np.ndarray  # the neighbour that each vertex would best merge with
    prices: np.ndarray  # of the edge to it; infinite for a vertex that is too small to stay
    ratios: np.ndarray  # error added per price saved: a merge pays up to 1


def merge_rounds(
    problem: Problem, min_size: float = 0, markup: float = 1
) -> Iterator[tuple[np.ndarray, Problem]]:
    """Merge while it pays, at `markup` times the prices, or a part is too small.

    Yield each round's labels for the vertices of the round before, and its reduced problem.
    """
    while True:
        count = len(problem.sizes)
        wishes = Wishes(np.empty(count, np.uint32), np.empty(count), np.empty(count))
        in_parallel(_make_wishes, count, problem, float(min_size), wishes, grain=GRAIN)
        paying = np.flatnonzero(wishes.ratios <= markup)
        if len(paying) == 0:
            return
        limit = float(markup)
        if len(paying) > _FEW * count:
            sample = np.sort(wishes.ratios[paying[:: len(paying) // _SAMPLE + 1]])
            limit = sample[int(_SHARE * len(sample))]
        roots = np.arange(count, dtype=np.uint32)
        _join(paying, problem, wishes, limit, problem.values.copy(), problem.sizes.copy(), roots)
        labels, parts = numbered(roots)
        problem = reduced(problem, labels, parts)
        yield labels, problem


def merged(problem: Problem, min_size: float = 0, markup: float = 1) -> tuple[np.ndarray, Problem]:
    """Return the labels and the reduced problem that all the rounds lead to."""
    labels = np.arange(len(problem.sizes), dtype=np.uint32)
    for step, parts in merge_rounds(problem, min_size, markup):
        labels, problem = step.take(labels), parts
    return labels, problem


def paying_clusters(problem: Problem, markup: float) -> np.ndarray:
    """Return labels that join the clusters formed at higher prices, where that pays at the true ones.

    In noise, many parts may be better off as one although no two of them are.
    """
    labels, clusters = merged(problem, markup=markup)
    gains = np.zeros(len(clusters.sizes))
    _add_gains(problem, labels, clusters.values, gains)
    return np.where(gains[labels] > 0, labels, len(gains) + np.arange(len(labels), dtype=np.uint32))


@kernel
def _add_gains(problem: Problem, labels: np.ndarray, means: np.ndarray, gains: np.ndarray) -> None:
    for vertex in range(len(labels)):
        cluster = labels[vertex]
        gains[cluster] -= problem.sizes[vertex] * squared_distance(problem.values, vertex, means, cluster)
        for arc in range(problem.starts[vertex], problem.stops[vertex]):
            if labels[problem.heads[arc]] == cluster:
                gains[cluster] += problem.prices[arc] / 2


@inlined
def _loss(values: np.ndarray, sizes: np.ndarray, a: int, b: int) -> float:
    """Return what two parts add to the squared error by sharing one value."""
    return sizes[a] * sizes[b] / (sizes[a] + sizes[b]) * squared_distance(values, a, values, b)


@kernel
def _make_wishes(first: int, last: int, problem: Problem, min_size: float, wishes: Wishes) -> None:
    for vertex in range(first, last):
        forced, least, chosen = problem.sizes[vertex] < min_size, np.inf, -1
        for arc in range(problem.starts[vertex], problem.stops[vertex]):
            loss = _loss(problem.values, problem.sizes, vertex, problem.heads[arc])
            score = loss - problem.prices[arc] if forced else loss / (problem.prices[arc] + _TINY)
            if score < least:
                least, chosen = score, arc
        wishes.ratios[vertex] = least
        if chosen >= 0:
            wishes.partners[vertex], wishes.prices[vertex] = problem.heads[chosen], problem.prices[chosen]
            if forced:
                wishes.ratios[vertex], wishes.prices[vertex] = 0, np.inf


@kernel
def _join(
    vertices: np.ndarray,
    problem: Problem,
    wishes: Wishes,
    limit: float,
    values: np.ndarray,
    sizes: np.ndarray,
    roots: np.ndarray,
) -> None:
    """Let each vertex join its partner's group, if it heads none itself and the merge still pays."""
    for vertex in vertices:
        if wishes.ratios[vertex] > limit or sizes[vertex] > problem.sizes[vertex]:
            continue
        root = roots[wishes.partners[vertex]]
        has_grown = sizes[root] > problem.sizes[root]
        if has_grown and _loss(values, sizes, vertex, root) / (wishes.prices[vertex] + _TINY) > limit:
            continue
        roots[vertex] = root
        sizes[root] += sizes[vertex]
        share = sizes[vertex] / sizes[root]
        for column in range(values.shape[1]):
            values[root, column] += share * (values[vertex, column] - values[root, column])
