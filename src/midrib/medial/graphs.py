"""How medial sheets relate to each other."""

from typing import NamedTuple

import numpy as np

from midrib.errors import MidribError
from midrib.geometry.links import border_links, distinct_links
from midrib.medial.atoms import Atoms
from midrib.medial.sheets import Sheets, pooled


class SheetGraph(NamedTuple):
    edges: np.ndarray  # (m, 2) int32 sheet ids, never 0: each pair once, sorted, the lower id first
    counts: np.ndarray  # (m,) the links or points behind each edge


def adjacency_graph(atoms: Atoms, sheets: Sheets, k: int = 25) -> SheetGraph:
    """Count the links between sheets, from each atom to the `k` nearest by centre."""
    links, ids = adjacent_atoms(atoms, sheets, k)
    return SheetGraph(*distinct_links(ids[links]))


def flip_graph(sheets: Sheets) -> SheetGraph:
    """Count the points that have one sheet behind them and another in front."""
    behind, in_front = sheets
    apart = (behind != in_front) & (behind > 0) & (in_front > 0)
    return SheetGraph(*distinct_links(np.stack(sheets, axis=1)[apart]))


def adjacent_atoms(atoms: Atoms, sheets: Sheets, k: int = 25) -> tuple[np.ndarray, np.ndarray]:
    """Return the links between valid atoms of different sheets, interior ones first, and their sheets."""
    if len(sheets.interior) != len(atoms.interior.valid):
        raise MidribError(
            f"the sheets are of {len(sheets.interior)} points but the atoms of {len(atoms.interior.valid)}"
        )
    ids = np.concatenate([side[balls.valid] for side, balls in zip(sheets, atoms, strict=True)])
    return border_links(pooled(atoms, "centre"), k, ids - 1), ids
