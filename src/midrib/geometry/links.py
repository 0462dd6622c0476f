"""Graphs as flat arrays. A link is a row of two node numbers."""

from collections.abc import Callable

import numpy as np

from midrib.errors import MidribError
from midrib.geometry.neighbours import knn, map_neighbourhoods
from midrib.kernels.jit import inlined, kernel
from midrib.kernels.threads import in_slices

_ROWS_AT_ONCE = 1 << 14


def as_links(links: np.ndarray, count: int) -> np.ndarray:
    """Return contiguous int32 links, all of them between `count` nodes."""
    links = np.asarray(links)
    if links.shape[1:] != (2,) or links.dtype.kind not in "iu":
        raise MidribError(f"links must be integers of the shape (m, 2), not {links.dtype} {links.shape}")
    if len(links) and not 0 <= links.min() <= links.max() < count:
        raise MidribError(
            f"links must join numbers from 0 to {count - 1}, not {links.min()} to {links.max()}"
        )
    return np.ascontiguousarray(links, np.int32)


def nearest_others(xyz: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Return what `knn` does without each point itself, and fewer than `k` columns if the cloud is small."""
    _check_count(k)
    if len(xyz) == 0:
        return np.empty((0, 0), np.int32), np.empty((0, 0), np.float32)
    neighbours, distances = knn(xyz, min(k + 1, len(xyz)))
    return neighbours[:, 1:], distances[:, 1:]


def links_where(neighbours: np.ndarray, wanted: np.ndarray, first: int = 0) -> np.ndarray:
    """Return an int32 link from each row, counted from `first`, to each of its `wanted` neighbours."""
    links = np.empty((np.count_nonzero(wanted) + 1, 2), np.int32)
    _gather_links(neighbours, wanted, first, links)
    return links[:-1]


def border_links(xyz: np.ndarray, k: int, groups: np.ndarray) -> np.ndarray:
    """Return the links from each point to those of its `k` nearest others that are in another group.

    A point whose group is negative has none.
    """

    def of_some(rows: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
        own, others = groups.take(rows)[:, None], groups.take(neighbours)
        links = links_where(neighbours, (own != others) & (own >= 0) & (others >= 0))
        links[:, 0] = rows.take(links[:, 0])
        return links

    _check_count(k)
    return np.concatenate([np.empty((0, 2), np.int32), *map_neighbourhoods(xyz, k + 1, of_some)])


def link_keys(links: np.ndarray) -> np.ndarray:
    """Return one integer for each link, the same in both directions. These sort far faster than rows."""
    first, second = links.T
    return np.minimum(first, second).astype(np.int64) << 32 | np.maximum(first, second)


def links_of_keys(keys: np.ndarray) -> np.ndarray:
    return np.stack([keys >> 32, keys & 0xFFFFFFFF], axis=1, dtype=np.int32, casting="same_kind")


def distinct_links(links: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each undirected link once, sorted and with its lower node first, and how often it occurs."""
    keys, counts = np.unique(link_keys(links), return_counts=True)
    return links_of_keys(keys), counts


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


def _check_count(k: int) -> None:
    if k < 1:
        raise MidribError(f"k must be at least 1, not {k}")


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


@kernel
def _gather_links(neighbours: np.ndarray, wanted: np.ndarray, first: int, links: np.ndarray) -> None:
    """Write without a branch, which takes one spare row."""
    count = 0
    for row in range(len(neighbours)):
        for rank in range(neighbours.shape[1]):
            links[count, 0], links[count, 1] = first + row, neighbours[row, rank]
            count += wanted[row, rank]
