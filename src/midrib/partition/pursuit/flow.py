"""Minimum cuts, by Boykov and Kolmogorov's two search trees."""

from typing import NamedTuple

import numpy as np

from midrib.kernels.jit import inlined, kernel

SOURCE, _FREE, _SINK = 1, 0, -1
_ROOT, _ORPHAN = -1, -2  # in place of the arc to a parent
_FAR = 1 << 30


class Network(NamedTuple):
    """Room for one flow at a time. Nodes are numbered from 0, and arcs come in opposite pairs."""

    supplies: np.ndarray  # capacity left from the source, or to the sink if negative
    starts: np.ndarray
    stops: np.ndarray
    heads: np.ndarray
    opposites: np.ndarray
    capacities: np.ndarray  # what each arc can still carry
    trees: np.ndarray
    parents: np.ndarray  # the arc from each node to its parent
    depths: np.ndarray
    stamps: np.ndarray  # when each depth was last known to be right
    active: np.ndarray  # a ring of the nodes that their tree may grow from
    is_active: np.ndarray
    orphans: np.ndarray


def new_network(nodes: int, arcs: int) -> Network:
    return Network(
        supplies=np.empty(nodes),
        starts=np.empty(nodes, np.uint32),
        stops=np.empty(nodes, np.uint32),
        heads=np.empty(arcs, np.uint32),
        opposites=np.empty(arcs, np.uint32),
        capacities=np.empty(arcs),
        trees=np.empty(nodes, np.int8),
        parents=np.empty(nodes, np.int32),
        depths=np.empty(nodes, np.int32),
        stamps=np.empty(nodes, np.int64),
        active=np.empty(1 << nodes.bit_length(), np.uint32),
        is_active=np.empty(nodes, np.bool_),
        orphans=np.empty(nodes, np.uint32),
    )


@inlined
def link(network: Network, a: int, b: int, capacity: float) -> None:
    """Add an undirected edge. Both nodes must have room after their `stops`."""
    there, back = network.stops[a], network.stops[b]
    network.heads[there], network.opposites[there], network.capacities[there] = b, back, capacity
    network.heads[back], network.opposites[back], network.capacities[back] = a, there, capacity
    network.stops[a], network.stops[b] = there + 1, back + 1


@kernel
def minimum_cut(network: Network, nodes: int) -> None:
    """Push all the flow there is room for, leaving `trees` equal to SOURCE on the source's side.

    The flow stays in the network, so a second cut after a change to `supplies` has little to do.
    """
    trees, parents, heads = network.trees, network.parents, network.heads
    ring, served, queued, now = len(network.active) - 1, 0, 0, 0
    _push_to_neighbours(network, nodes)
    for node in range(nodes):
        trees[node] = (network.supplies[node] > 0) - (network.supplies[node] < 0)
        parents[node], network.depths[node], network.stamps[node] = _ROOT, 1, 0
        network.is_active[node] = False
        if trees[node] != _FREE:
            queued = _activate(network, node, queued)
    while served < queued:
        node = network.active[served & ring]
        network.is_active[node] = False
        served += 1
        arc, stop = np.int64(network.starts[node]), network.stops[node]
        while arc < stop and trees[node] != _FREE:
            head = heads[arc]
            if trees[head] != trees[node]:
                towards_sink = arc if trees[node] == SOURCE else np.int64(network.opposites[arc])
                if network.capacities[towards_sink] > 0:
                    if trees[head] != _FREE:
                        now += 1
                        queued = _adopt(network, _augment(network, towards_sink), now, queued)
                        continue
                    trees[head], parents[head] = trees[node], network.opposites[arc]
                    network.depths[head] = network.depths[node] + 1
                    network.stamps[head] = network.stamps[node]
                    queued = _activate(network, np.int64(head), queued)
            arc += 1


@inlined
def _activate(network: Network, node: int, queued: int) -> int:
    if network.is_active[node]:
        return queued
    network.is_active[node], network.active[queued & (len(network.active) - 1)] = True, node
    return queued + 1


@inlined
def _push(network: Network, arc: int, flow: float) -> None:
    network.capacities[arc] -= flow
    network.capacities[network.opposites[arc]] += flow


@inlined
def _push_to_neighbours(network: Network, nodes: int) -> None:
    """Fill the paths of one arc, which need no trees."""
    supplies = network.supplies
    for node in range(nodes):
        if supplies[node] > 0:
            for arc in range(network.starts[node], network.stops[node]):
                head = network.heads[arc]
                flow = min(supplies[node], -supplies[head], network.capacities[arc])
                if flow > 0:
                    _push(network, np.int64(arc), flow)
                    supplies[node] -= flow
                    supplies[head] += flow


@inlined
def _downstream(network: Network, arc: int, tree: int) -> np.int64:
    """Return the way that flow takes along an arc from child to parent."""
    return np.int64(network.opposites[arc] if tree == SOURCE else arc)


@inlined
def _augment(network: Network, bridge: int) -> int:
    """Fill the path through an arc from one tree to the other. Return how many orphans that leaves."""
    parents, heads, capacities = network.parents, network.heads, network.capacities
    flow, orphans = capacities[bridge], 0
    ends = (SOURCE, heads[network.opposites[bridge]]), (_SINK, heads[bridge])
    for tree, node in ends:
        while parents[node] != _ROOT:
            flow = min(flow, capacities[_downstream(network, np.int64(parents[node]), tree)])
            node = heads[parents[node]]
        flow = min(flow, tree * network.supplies[node])
    _push(network, bridge, flow)
    for tree, node in ends:
        while parents[node] != _ROOT:
            arc, parent = _downstream(network, np.int64(parents[node]), tree), heads[parents[node]]
            _push(network, arc, flow)
            if capacities[arc] == 0:
                parents[node], network.orphans[orphans] = _ORPHAN, node
                orphans += 1
            node = parent
        network.supplies[node] -= tree * flow
        if network.supplies[node] == 0:
            parents[node], network.orphans[orphans] = _ORPHAN, node
            orphans += 1
    return orphans


@inlined
def _adopt(network: Network, orphans: int, now: int, queued: int) -> int:
    """Give each orphan the parent nearest to a root, or else set it free and orphan its children."""
    trees, parents, heads = network.trees, network.parents, network.heads
    while orphans:
        orphans -= 1
        node = network.orphans[orphans]
        tree, least = np.int64(trees[node]), _FAR
        chosen = _ORPHAN
        for arc in range(np.int64(network.starts[node]), np.int64(network.stops[node])):
            if trees[heads[arc]] == tree and network.capacities[_downstream(network, arc, tree)] > 0:
                depth = _depth(network, heads[arc], now)
                if depth < least:
                    chosen, least = arc, depth
        if chosen != _ORPHAN:
            parents[node], network.depths[node], network.stamps[node] = chosen, least + 1, now
            continue
        trees[node] = _FREE
        for arc in range(np.int64(network.starts[node]), np.int64(network.stops[node])):
            head = heads[arc]
            if trees[head] == tree:
                if network.capacities[_downstream(network, arc, tree)] > 0:
                    queued = _activate(network, np.int64(head), queued)
                if parents[head] == network.opposites[arc]:
                    parents[head], network.orphans[orphans] = _ORPHAN, head
                    orphans += 1
    return queued


@inlined
def _depth(network: Network, node: int, now: int) -> int:
    """Return a node's distance from its terminal, and note it along the way; _FAR below an orphan."""
    parents, stamps = network.parents, network.stamps
    steps, ancestor = 0, node
    while parents[ancestor] >= 0 and stamps[ancestor] != now:
        steps, ancestor = steps + 1, network.heads[parents[ancestor]]
    if parents[ancestor] == _ORPHAN:
        return _FAR
    depth = steps + network.depths[ancestor]
    for step in range(steps):
        network.depths[node], stamps[node] = depth - step, now
        node = network.heads[parents[node]]
    return depth
