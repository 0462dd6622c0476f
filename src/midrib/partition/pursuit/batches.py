"""Choosing between two labels for many vertices at once, by minimum cuts.

The vertices of a batch share one label on offer, the anchor, and each has an alternative of its own. The
rest of the graph is held still, so batches can be decided in any order and on any thread.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from midrib.kernels.jit import inlined, kernel
from midrib.kernels.threads import in_parallel
from midrib.partition.pursuit.flow import SOURCE, Network, link, new_network
from midrib.partition.pursuit.problem import Problem, grouped, squared_distance

BATCH = 4096  # the most vertices in one cut; coarser levels make the larger moves
NONE = np.uint32(2**32 - 1)


class Choice(NamedTuple):
    labels: np.ndarray  # before the cuts
    anchors: np.ndarray
    alternatives: np.ndarray
    members: np.ndarray  # the vertices that have a choice, ordered by batch
    places: np.ndarray  # each vertex's index in `members`
    bounds: np.ndarray  # where each batch starts in `members`
    chosen: np.ndarray  # the labels after them


def decide(
    solver: Callable[..., None],
    problem: Problem,
    labels: np.ndarray,
    anchors: np.ndarray,
    alternatives: np.ndarray,
    parts: Problem,
    *settings: Any,
) -> np.ndarray:
    """Run a kernel over the batches and return the new labels. Vertices whose anchor is NONE keep theirs."""
    members, bounds = grouped(anchors, len(parts.sizes))
    places = np.full(len(labels), NONE)
    places[members] = np.arange(len(members), dtype=np.uint32)
    steps = np.arange(0, len(members), BATCH)
    in_long_group = np.diff(bounds)[anchors[members[steps]]] > BATCH
    bounds = np.union1d(bounds, steps[in_long_group])
    choice = Choice(labels, anchors, alternatives, members, places, bounds, labels.copy())

    def solve(start: int, stop: int) -> None:
        first, last = np.searchsorted(bounds, [start, stop])
        network = new_network(BATCH, _most_arcs(first, last, problem, choice))
        solver(first, last, problem, choice, parts.values, network, *settings)

    in_parallel(solve, len(members), grain=BATCH)
    return choice.chosen


@kernel
def wire(problem: Problem, choice: Choice, start: int, nodes: int, network: Network) -> None:
    """Express the prices of a batch's edges as a network whose source stands for the anchor."""
    used = 0
    for node in range(nodes):
        vertex = choice.members[start + node]
        anchor, alternative, supply = choice.anchors[vertex], choice.alternatives[vertex], 0.0
        network.starts[node] = network.stops[node] = used
        used += problem.stops[vertex] - problem.starts[vertex]
        for arc in range(problem.starts[vertex], problem.stops[vertex]):
            head, price = problem.heads[arc], problem.prices[arc]
            other = choice.places[head] - start
            if 0 <= other < nodes:
                if choice.alternatives[head] != alternative:  # cut unless both take the anchor
                    price /= 2
                    supply += price
                if other < node:
                    link(network, node, other, price)
            else:
                supply += price * ((choice.labels[head] == anchor) - (choice.labels[head] == alternative))
        network.supplies[node] = supply


@inlined
def record(choice: Choice, start: int, nodes: int, network: Network) -> None:
    for node in range(nodes):
        vertex = choice.members[start + node]
        anchored = network.trees[node] == SOURCE
        choice.chosen[vertex] = choice.anchors[vertex] if anchored else choice.alternatives[vertex]


@inlined
def preference(problem: Problem, vertex: int, means: np.ndarray, anchor: int, alternative: int) -> float:
    """Return how much less error a vertex has with the anchor's mean than with the alternative's."""
    values = problem.values
    return problem.sizes[vertex] * (
        squared_distance(values, vertex, means, alternative) - squared_distance(values, vertex, means, anchor)
    )


@kernel
def _most_arcs(first: int, last: int, problem: Problem, choice: Choice) -> int:
    most = 0
    for batch in range(first, last):
        arcs = 0
        for place in range(choice.bounds[batch], choice.bounds[batch + 1]):
            arcs += problem.stops[choice.members[place]] - problem.starts[choice.members[place]]
        most = max(most, arcs)
    return most
