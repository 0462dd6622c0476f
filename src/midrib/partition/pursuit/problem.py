"""The graph that cut pursuit works on, and its reduction to a vertex per part."""

from typing import NamedTuple

import numpy as np

from midrib.kernels.jit import inlined, kernel
from midrib.kernels.threads import in_parallel

GRAIN = 8192  # vertices that are worth handing to a thread


class Problem(NamedTuple):
    """Vertices that stand for `sizes` points of mean `values`, with an arc each way along every edge."""

    values: np.ndarray  # (n, width) float64
    sizes: np.ndarray  # (n,) float64
    starts: np.ndarray  # (n,) each vertex's first arc
    stops: np.ndarray  # (n,) the end of its arcs; unused ones may follow
    heads: np.ndarray  # the vertex that each arc leads to, uint32 like every label
    prices: np.ndarray  # what it costs to cut each arc's edge


class Groups(NamedTuple):
    members: np.ndarray  # vertices, ordered by group
    bounds: np.ndarray  # (groups + 1,) where each group starts among them


def grouped(labels: np.ndarray, count: int) -> Groups:
    """Sort the vertices by label, leaving out those labelled `count` or more."""
    members, bounds = np.empty(len(labels), np.uint32), np.zeros(count + 2, np.int64)
    _counting_sort(labels, count, members, bounds)
    return Groups(members[: bounds[count]], bounds[:-1])


def reduced(problem: Problem, labels: np.ndarray, count: int) -> Problem:
    """Return the problem with a vertex for each of `count` labels, all of which must be in use."""
    groups = grouped(labels, count)
    starts = np.empty(count, np.int64)
    arcs = _reserve_arcs(problem, groups, starts)
    values, sizes = np.zeros((count, problem.values.shape[1])), np.empty(count)
    parts = Problem(values, sizes, starts, np.empty_like(starts), np.empty(arcs, np.uint32), np.empty(arcs))
    in_parallel(_reduce, count, problem, labels, groups, parts, grain=1 + GRAIN * count // len(labels))
    return parts


def connected(problem: Problem, labels: np.ndarray) -> tuple[np.ndarray, int]:
    """Give each connected piece of each label a label of its own. Return those labels and their number."""
    count = int(labels.max()) + 1
    groups = grouped(labels, count)
    roots = np.arange(len(labels), dtype=np.uint32)
    in_parallel(_find_roots, count, problem, labels, groups, roots, grain=1 + GRAIN * count // len(labels))
    return numbered(roots)


def numbered(roots: np.ndarray) -> tuple[np.ndarray, int]:
    """Turn a root for each vertex into labels from 0, and count them."""
    numbers = np.cumsum(roots == np.arange(len(roots), dtype=np.uint32), dtype=np.uint32)
    return numbers.take(roots) - np.uint32(1), int(numbers[-1])


@inlined
def squared_distance(these: np.ndarray, i: int, those: np.ndarray, j: int) -> float:
    total = 0.0
    for column in range(these.shape[1]):
        total += (these[i, column] - those[j, column]) ** 2
    return total


@kernel
def _counting_sort(labels: np.ndarray, count: int, members: np.ndarray, bounds: np.ndarray) -> None:
    for label in labels:
        if label < count:
            bounds[label + 2] += 1
    for label in range(count):
        bounds[label + 2] += bounds[label + 1]
    for vertex in range(len(labels)):
        if labels[vertex] < count:
            members[bounds[labels[vertex] + 1]] = vertex
            bounds[labels[vertex] + 1] += 1


@kernel
def _reserve_arcs(problem: Problem, groups: Groups, starts: np.ndarray) -> int:
    total = 0
    for part in range(len(starts)):
        starts[part], arcs = total, 0
        for place in range(groups.bounds[part], groups.bounds[part + 1]):
            arcs += problem.stops[groups.members[place]] - problem.starts[groups.members[place]]
        total += min(arcs, len(starts))
    return total


@kernel
def _reduce(
    first: int, last: int, problem: Problem, labels: np.ndarray, groups: Groups, parts: Problem
) -> None:
    heads, prices, values = parts.heads, parts.prices, problem.values
    arc_to = np.empty(len(parts.sizes), np.int64)  # needs no clearing: `heads` confirms each entry
    stop = parts.starts[first]
    for part in range(first, last):
        start, size = stop, 0.0
        for place in range(groups.bounds[part], groups.bounds[part + 1]):
            vertex = groups.members[place]
            size += problem.sizes[vertex]
            share = problem.sizes[vertex] / size  # a running mean of equal values is exact
            for column in range(values.shape[1]):
                parts.values[part, column] += share * (values[vertex, column] - parts.values[part, column])
            for arc in range(problem.starts[vertex], problem.stops[vertex]):
                other = labels[problem.heads[arc]]
                if other == part:
                    continue
                if start <= arc_to[other] < stop and heads[arc_to[other]] == other:
                    prices[arc_to[other]] += problem.prices[arc]
                else:
                    arc_to[other], heads[stop], prices[stop] = stop, other, problem.prices[arc]
                    stop += 1
        parts.sizes[part], parts.starts[part], parts.stops[part] = size, start, stop


@kernel
def _find_roots(
    first: int, last: int, problem: Problem, labels: np.ndarray, groups: Groups, roots: np.ndarray
) -> None:
    """Point each vertex at the first of its piece."""
    stack = np.empty(groups.bounds[last] - groups.bounds[first], np.uint32)
    for place in range(groups.bounds[first], groups.bounds[last]):
        root = groups.members[place]
        stack[0], waiting = root, int(roots[root] == root)
        while waiting:
            waiting -= 1
            vertex = stack[waiting]
            for arc in range(problem.starts[vertex], problem.stops[vertex]):
                head = problem.heads[arc]
                if labels[head] == labels[root] and roots[head] != root:
                    roots[head], stack[waiting] = root, head
                    waiting += 1
