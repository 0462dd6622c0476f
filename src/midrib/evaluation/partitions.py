"""Judging a partition without a model."""

import numpy as np

from midrib.medial.sites import Sites
from midrib.partition.regions import part_sizes


def best_labels(
    parts: np.ndarray, sites: Sites, kept: int, nearest: np.ndarray, truth: np.ndarray, classes: int
) -> np.ndarray:
    """Return what each original point gets if every part takes its commonest true label.

    Args:
        parts: of the sites, which `kept` prepared points own.
        nearest: the prepared point that each original one follows.
        truth: each original point's class, or -1.
    """
    cells = (nearest.astype(np.int64) * classes + truth)[truth >= 0]
    by_site = np.bincount(cells, minlength=kept * classes).reshape(kept, classes)[sites.owners]
    by_part = np.column_stack([np.bincount(parts, counts) for counts in by_site.T])
    shares = (by_part / by_part.sum(axis=1, keepdims=True).clip(1)).astype(np.float32)
    return sites.carried_back(shares[parts], np.ones(kept, bool)).argmax(axis=1)[nearest]


def sheet_overlaps(parts: np.ndarray, sheets: np.ndarray) -> np.ndarray:
    """Compare each part that touches a sheet with its commonest one, after Ceccarelli.

    Return a row for each: the share of the part that is in that sheet, and of the sheet that is in the part.
    """
    pairs, shared = np.unique((parts.astype(np.int64) << 32 | sheets)[sheets > 0], return_counts=True)
    by_size = np.argsort(-shared, kind="stable")
    part, first = np.unique(pairs[by_size] >> 32, return_index=True)
    sheet, shared = pairs[by_size[first]] & 0xFFFFFFFF, shared[by_size[first]]
    return np.column_stack([shared / part_sizes(parts)[part], shared / np.bincount(sheets)[sheet]])
