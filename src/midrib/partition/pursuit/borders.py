"""Moving the borders between parts, by a minimum cut in a band along each."""

import numpy as np

from midrib.kernels.jit import kernel
from midrib.kernels.threads import in_parallel
from midrib.partition.pursuit.batches import NONE, Choice, decide, preference, record, wire
from midrib.partition.pursuit.flow import Network, minimum_cut
from midrib.partition.pursuit.problem import GRAIN, Problem, squared_distance


def shift_borders(problem: Problem, labels: np.ndarray, parts: Problem, depth: int) -> np.ndarray:
    """Return labels in which vertices within `depth` edges of another part may have gone over to it."""
    count = len(labels)
    rivals = np.full(count, NONE)
    for layer in range(depth):
        offers = rivals.copy() if layer else labels
        in_parallel(_nearest_rivals, count, problem, labels, parts.values, offers, rivals, grain=GRAIN)
    anchors, alternatives = np.full(count, NONE), np.empty(count, np.uint32)
    _anchor_smaller(labels, rivals, parts.sizes, anchors, alternatives)
    return decide(_shift_batches, problem, labels, anchors, alternatives, parts)


@kernel
def _nearest_rivals(
    first: int,
    last: int,
    problem: Problem,
    labels: np.ndarray,
    means: np.ndarray,
    offers: np.ndarray,
    rivals: np.ndarray,
) -> None:
    """Give each vertex that has no rival yet the best fitting other part that its neighbours offer."""
    for vertex in range(first, last):
        if rivals[vertex] != NONE:
            continue
        least, latest = np.inf, NONE
        for arc in range(problem.starts[vertex], problem.stops[vertex]):
            offer = offers[problem.heads[arc]]
            if offer != labels[vertex] and offer != NONE and offer != latest:
                latest = offer
                distance = squared_distance(problem.values, vertex, means, offer)
                if distance < least:
                    least, rivals[vertex] = distance, offer


@kernel
def _anchor_smaller(
    labels: np.ndarray, rivals: np.ndarray, sizes: np.ndarray, anchors: np.ndarray, alternatives: np.ndarray
) -> None:
    """Put both sides of a border in one batch: that of the smaller part."""
    for vertex in range(len(labels)):
        a, b = labels[vertex], rivals[vertex]
        if b != NONE:
            smaller = sizes[a] < sizes[b] or (sizes[a] == sizes[b] and a < b)
            anchors[vertex], alternatives[vertex] = (a, b) if smaller else (b, a)


@kernel
def _shift_batches(
    first: int, last: int, problem: Problem, choice: Choice, means: np.ndarray, network: Network
) -> None:
    for batch in range(first, last):
        start, nodes = choice.bounds[batch], choice.bounds[batch + 1] - choice.bounds[batch]
        wire(problem, choice, start, nodes, network)
        for node in range(nodes):
            vertex = choice.members[start + node]
            network.supplies[node] += preference(
                problem, vertex, means, choice.anchors[vertex], choice.alternatives[vertex]
            )
        minimum_cut(network, nodes)
        record(choice, start, nodes, network)
