"""Splitting parts: 2-means proposes two values, and minimum cuts share the vertices between them."""

import numpy as np

from midrib.kernels.jit import inlined, kernel
from midrib.partition.pursuit.batches import BATCH, Choice, decide, preference, record, wire
from midrib.partition.pursuit.flow import SOURCE, Network, minimum_cut
from midrib.partition.pursuit.problem import Problem, squared_distance

_MEANS_ROUNDS = 3
_EAGERNESS = (
    1.5,
    1.0,
)  # the error's weight in each cut: the first, with rough values, must not give up early
_GOLDEN = (5**0.5 - 1) / 2  # its multiples spread evenly over 0 to 1


def split(problem: Problem, labels: np.ndarray, parts: Problem, attempt: int) -> np.ndarray:
    """Return labels in which pieces of part i may have broken away, as i plus the number of parts.

    Each `attempt` starts from other vertices.
    """
    return decide(
        _split_batches, problem, labels, labels, labels + np.uint32(len(parts.sizes)), parts, attempt
    )


@kernel
def _split_batches(
    first: int, last: int, problem: Problem, choice: Choice, means: np.ndarray, network: Network, attempt: int
) -> None:
    centres, preferences = np.empty((2, means.shape[1])), np.empty(BATCH)
    for batch in range(first, last):
        start, nodes = choice.bounds[batch], choice.bounds[batch + 1] - choice.bounds[batch]
        members = choice.members[start : start + nodes]
        part = choice.anchors[members[0]]
        misfit = _draw_misfit(problem, members, means, part, (attempt + batch + 1) * _GOLDEN % 1)
        for column in range(means.shape[1]):
            centres[0, column], centres[1, column] = means[part, column], problem.values[misfit, column]
        if not _two_means(problem, members, network.trees, centres):
            continue
        wire(problem, choice, start, nodes, network)
        preferences[:nodes] = 0
        for eagerness in _EAGERNESS:
            for node in range(nodes):
                updated = eagerness * preference(problem, members[node], centres, 0, 1)
                network.supplies[node] += updated - preferences[node]
                preferences[node] = updated
            minimum_cut(network, nodes)
            if not _recentre(problem, members, network.trees, centres):
                break
        else:
            record(choice, start, nodes, network)


@inlined
def _draw_misfit(problem: Problem, members: np.ndarray, means: np.ndarray, part: int, chance: float) -> int:
    """Pick a vertex in proportion to its error, as k-means++ does, given a `chance` from 0 to 1."""
    remaining = 0.0
    for vertex in members:
        remaining += chance * problem.sizes[vertex] * squared_distance(problem.values, vertex, means, part)
    for vertex in members:
        remaining -= problem.sizes[vertex] * squared_distance(problem.values, vertex, means, part)
        if remaining <= 0:
            break
    return vertex


@inlined
def _two_means(problem: Problem, members: np.ndarray, sides: np.ndarray, centres: np.ndarray) -> bool:
    """Improve two centres without regard to the edges. Return whether both have members."""
    for _ in range(_MEANS_ROUNDS):
        for node in range(len(members)):
            sides[node] = SOURCE * (preference(problem, members[node], centres, 0, 1) >= 0)
        if not _recentre(problem, members, sides, centres):
            return False
    return True


@inlined
def _recentre(problem: Problem, members: np.ndarray, sides: np.ndarray, centres: np.ndarray) -> bool:
    """Move the centres to the means of the two sides. Return whether both have members."""
    leaving = total = 0.0
    for column in range(centres.shape[1]):
        centres[0, column] = centres[1, column] = 0
    for node in range(len(members)):
        vertex, side = members[node], int(sides[node] != SOURCE)
        total += problem.sizes[vertex]
        leaving += problem.sizes[vertex] * side
        for column in range(centres.shape[1]):
            centres[side, column] += problem.sizes[vertex] * problem.values[vertex, column]
    for column in range(centres.shape[1]):
        centres[0, column] /= total - leaving
        centres[1, column] /= leaving
    return 0 < leaving < total
