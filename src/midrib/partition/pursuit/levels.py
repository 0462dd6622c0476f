"""The order of work: merge up from single vertices, then cut on the way back down."""

import numpy as np

from midrib.partition.pursuit.borders import shift_borders
from midrib.partition.pursuit.merging import merge_rounds, merged, paying_clusters
from midrib.partition.pursuit.problem import Problem, connected, reduced
from midrib.partition.pursuit.splitting import split

_SHRINKAGE = 3  # from one level to the next
_MARKUPS = (1.5, 3)  # on the prices, to get past the point where greedy merging stalls
_WIDE, _NARROW = 2, 1  # bands, in edges on each side of a border


def pursue(problem: Problem) -> tuple[np.ndarray, Problem]:
    """Return labels of low energy, and the problem reduced to them."""
    levels, parts = _coarsen(problem)
    labels = np.arange(len(parts.sizes), dtype=np.uint32)
    for markup in _MARKUPS:
        clusters, parts = _settle(parts, paying_clusters(parts, markup))
        labels = clusters.take(labels)
    for height, (level, upwards) in reversed(list(enumerate(levels))):
        labels = labels.take(upwards)
        if height == 0 and len(levels) > 1:  # splitting here costs the most, and coarser levels left little
            return _settle(level, shift_borders(level, labels, parts, _WIDE))
        for depth in _WIDE, _NARROW:
            labels, parts = _settle(level, split(level, labels, parts, attempt=2 * height + depth))
            labels, parts = _settle(level, shift_borders(level, labels, parts, depth))
    return labels, parts


def _coarsen(problem: Problem) -> tuple[list[tuple[Problem, np.ndarray]], Problem]:
    """Merge greedily. Return some stages, finest first, each with its vertices in the next; and the end."""
    levels = []
    level = parts = problem
    upwards = np.arange(len(problem.sizes), dtype=np.uint32)
    for labels, parts in merge_rounds(problem):
        upwards = labels.take(upwards)
        if _SHRINKAGE * len(parts.sizes) <= len(level.sizes):
            levels.append((level, upwards))
            level, upwards = parts, np.arange(len(parts.sizes), dtype=np.uint32)
    return [*levels, (level, upwards)], parts


def _settle(problem: Problem, labels: np.ndarray) -> tuple[np.ndarray, Problem]:
    """Make a part of each connected piece that the cuts left, and merge those that do not pay their way."""
    pieces, count = connected(problem, labels)
    labels, parts = merged(reduced(problem, pieces, count))
    return labels.take(pieces), parts
