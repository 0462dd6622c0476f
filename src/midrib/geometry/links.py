"""Graphs as flat arrays. A link is a row of two node numbers."""

import numpy as np

from midrib.errors import MidribError
from midrib.geometry.neighbours import knn
from midrib.kernels.jit import inlined, kernel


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
    if k < 1:
        raise MidribError(f"k must be at least 1, not {k}")
    if len(xyz) == 0:
        return np.empty((0, 0), np.int32), np.empty((0, 0), np.float32)
    neighbours, distances = knn(xyz, min(k + 1, len(xyz)))
    return neighbours[:, 1:], distances[:, 1:]


def links_where(neighbours: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Return an int32 link from each row's number to each of its `wanted` neighbours."""
    links = np.empty((np.count_nonzero(wanted) + 1, 2), np.int32)
    _gather_links(neighbours, wanted, links)
    return links[:-1]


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


@kernel
def components(links: np.ndarray, count: int) -> np.ndarray:
    """Return the connected component of each of `count` nodes, numbered from 0 in order of appearance."""
    parents = np.empty(count, np.int32)
    for node in range(count):
        parents[node] = node
    for link in range(len(links)):
        a, b = _root(parents, links[link, 0]), _root(parents, links[link, 1])
        parents[max(a, b)] = min(a, b)
    # A parent comes before its children, so it already holds its number when they look it up.
    found = 0
    for node in range(count):
        is_root = parents[node] == node
        parents[node] = found if is_root else parents[parents[node]]
        found += is_root
    return parents


@inlined
def _root(parents: np.ndarray, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@kernel
def _gather_links(neighbours: np.ndarray, wanted: np.ndarray, links: np.ndarray) -> None:
    """Write without a branch, which takes one spare row."""
    count = 0
    for row in range(len(neighbours)):
        for rank in range(neighbours.shape[1]):
            links[count, 0], links[count, 1] = row, neighbours[row, rank]
            count += wanted[row, rank]
