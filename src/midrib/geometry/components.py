"""The connected components of a graph."""

from collections.abc import Callable

import numpy as np

from midrib.geometry.links import links_where
from midrib.kernels.jit import inlined, kernel
from midrib.kernels.threads import in_slices

_ROWS_AT_ONCE = 1 << 14


def components(links: np.ndarray, count: int) -> np.ndarray:
    """Return the connected component of each of `count` nodes, numbered from 0 in order of appearance."""
    parents = np.arange(count, dtype=np.int32)
    _join(parents, links)
    _number_roots(parents)
    return parents


def components_where(neighbours: np.ndarray, wanted: Callable[[slice], np.ndarray]) -> np.ndarray:
    """Return the `components` that the links to neighbours make. `wanted` gives the mask of some rows."""
    parents, mask = np.arange(len(neighbours), dtype=np.int32), in_slices(wanted, len(neighbours))
    for start in range(0, len(neighbours), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        _join(parents, links_where(neighbours[rows], mask[rows], start))
    _number_roots(parents)
    return parents


@kernel
def _join(parents: np.ndarray, links: np.ndarray) -> None:
    for link in range(len(links)):
        a, b = _root(parents, links[link, 0]), _root(parents, links[link, 1])
        parents[max(a, b)] = min(a, b)


@kernel
def _number_roots(parents: np.ndarray) -> None:
    """A parent comes before its children, so it already holds its number when they look it up."""
    found = 0
    for node in range(len(parents)):
        is_root = parents[node] == node
        parents[node] = found if is_root else parents[parents[node]]
        found += is_root


@inlined
def _root(parents: np.ndarray, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node
