"""Medial sheets as the parts of a partition."""

import numpy as np

from midrib.errors import MidribError
from midrib.geometry.components import components
from midrib.geometry.links import as_links
from midrib.geometry.neighbours import knn
from midrib.geometry.points import as_points


def sheet_partition(xyz: np.ndarray, sheets: np.ndarray, links: np.ndarray | None = None) -> np.ndarray:
    """Return a partition from one sheet id a point. A point whose id is 0 joins the nearest that has one.

    A sheet touches the surface on two sides. With `links`, each connected piece is a part of its own.
    """
    xyz, sheets = as_points(xyz), np.array(sheets)
    if sheets.shape != (len(xyz),):
        raise MidribError(f"there are {sheets.shape} sheet ids for {len(xyz)} points; each point needs one")
    if (known := sheets != 0).any():
        sheets[~known] = sheets[known][knn(xyz[known], 1, xyz[~known])[0][:, 0]]
    if links is None:
        return np.unique(sheets, return_inverse=True)[1].astype(np.int32)
    links = as_links(links, len(xyz))
    return components(links.compress(sheets[links[:, 0]] == sheets[links[:, 1]], axis=0), len(xyz))
