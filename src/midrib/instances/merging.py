"""From the clusters of overlapping windows to objects.

Each point starts in its cluster of the window in which it is most central. Every window that sees two such
groups then votes, with each pair of their points, for or against their being one object. Groups merge while
the votes favour it, so one window that lumps two objects together is outvoted by the others.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array, csr_array

from midrib.geometry.cells import least_per_cell
from midrib.geometry.components import components


class Window(NamedTuple):
    rows: np.ndarray  # of the cloud, the most central first
    clusters: np.ndarray  # of those rows, numbered from 0


def merged_windows(windows: list[Window], count: int) -> np.ndarray:
    """Return the object of each of `count` points, as a small number, or -1 if it is in no window."""
    firsts = np.cumsum([0, *(window.clusters.max() + 1 for window in windows)])
    rows = np.concatenate([window.rows for window in windows])
    is_seen = np.bincount(rows, minlength=count) > 0
    rows = (np.cumsum(is_seen) - 1)[rows]
    clusters = np.concatenate(
        [window.clusters + first for window, first in zip(windows, firsts, strict=False)]
    )
    trust = np.concatenate([np.linspace(1, 0.05, len(window.rows)) for window in windows])
    groups = clusters[least_per_cell(rows, -trust, int(is_seen.sum()))]

    in_clusters = coo_array((trust, (groups[rows], clusters)), (firsts[-1],) * 2).tocsr()
    in_windows = in_clusters @ one_hot(np.repeat(np.arange(len(windows)), np.diff(firsts)))
    owners = _contracted(2 * in_clusters @ in_clusters.T - in_windows @ in_windows.T)
    objects = np.full(count, -1)
    objects[is_seen] = owners[groups]
    return objects


def one_hot(labels: np.ndarray) -> csr_array:
    return csr_array(
        (
            np.ones(len(labels), np.float32),
            labels.astype(np.int32),
            np.arange(len(labels) + 1, dtype=np.int32),
        )
    )


def _contracted(votes: csr_array) -> np.ndarray:
    """Merge the nodes that favour each other most, and add up their votes, until no two are in favour."""
    owners = np.arange(votes.shape[0])
    while True:
        pairs = votes.tocoo()
        favoured = np.flatnonzero((pairs.data > 0) & (pairs.row < pairs.col))
        if not len(favoured):
            return owners
        links = np.column_stack(pairs.coords)[favoured[np.argsort(-pairs.data[favoured], kind="stable")]]
        ranks, first_link = np.arange(len(links))[:, None], np.full(votes.shape[0], len(links))
        np.minimum.at(first_link, links, np.broadcast_to(ranks, links.shape))
        merged = components(links[(first_link[links] == ranks).all(axis=1)].astype(np.int32), votes.shape[0])
        owners, votes = merged[owners], one_hot(merged).T @ votes @ one_hot(merged)
