"""Graphs as flat arrays. A link is a row of two node numbers."""

import numpy as np

from midrib.errors import MidribError
from midrib.geometry.neighbours import knn, map_neighbourhoods
from midrib.kernels.jit import kernel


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


def _check_count(k: int) -> None:
    if k < 1:
        raise MidribError(f"k must be at least 1, not {k}")


@kernel
def _gather_links(neighbours: np.ndarray, wanted: np.ndarray, first: int, links: np.ndarray) -> None:
    """Write without a branch, which takes one spare row."""
    count = 0
    for row in range(len(neighbours)):
        for rank in range(neighbours.shape[1]):
            links[count, 0], links[count, 1] = first + row, neighbours[row, rank]
            count += wanted[row, rank]
