"""How medial sheets relate to each other, and the clusters that they form."""

from typing import NamedTuple

import numpy as np

from midrib.errors import MidribError
from midrib.geometry.links import components, distinct_links, link_keys, links_where, nearest_others
from midrib.medial.atoms import Atoms
from midrib.medial.sheets import Sheets, pooled


class SheetGraph(NamedTuple):
    edges: np.ndarray  # (m, 2) int32 sheet ids, never 0: each pair once, sorted, the lower id first
    counts: np.ndarray  # (m,) the links or points behind each edge


def adjacency_graph(atoms: Atoms, sheets: Sheets, k: int = 25) -> SheetGraph:
    """Count the links between sheets, from each atom to the `k` nearest by centre."""
    if len(sheets.interior) != len(atoms.interior.valid):
        raise MidribError(
            f"the sheets are of {len(sheets.interior)} points but the atoms of {len(atoms.interior.valid)}"
        )
    ids = np.concatenate([side[balls.valid] for side, balls in zip(sheets, atoms, strict=True)])
    neighbours = nearest_others(pooled(atoms, "centre"), k)[0]
    return SheetGraph(*distinct_links(ids[links_where(neighbours, _apart(ids[:, None], ids[neighbours]))]))


def flip_graph(sheets: Sheets) -> SheetGraph:
    """Count the points that have one sheet behind them and another in front."""
    return SheetGraph(*distinct_links(np.stack(sheets, axis=1)[_apart(*sheets)]))


def sheet_clusters(sheets: Sheets, adjacency: SheetGraph, flips: SheetGraph, min_links: int = 21) -> Sheets:
    """Return each atom's cluster, from 1 up, or 0 if it has no sheet.

    Two sheets are of one cluster if at least `min_links` links join them and no surface lies between them.
    """
    joined = (adjacency.counts >= min_links) & ~np.isin(link_keys(adjacency.edges), link_keys(flips.edges))
    clusters = components(adjacency.edges[joined], int(np.max(sheets, initial=0)) + 1)
    return Sheets(*(clusters[side] for side in sheets))


def _apart(ids: np.ndarray, others: np.ndarray) -> np.ndarray:
    return (ids != others) & (ids > 0) & (others > 0)
