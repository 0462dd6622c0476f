"""Sampling and grouping: every index that the network needs, worked out in numba beforehand."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from midrib.geometry.farthest import farthest_in_tree
from midrib.geometry.neighbours import search
from midrib.geometry.tree import build_tree
from midrib.geometry.within import ball_query
from midrib.kernels.threads import thread_map
from midrib.models.contract import Scan
from midrib.models.pointnet2.architecture import THINNING, Architecture


class Level(NamedTuple):
    positions: Tensor  # (centres, 3)
    groups: list[Tensor]  # per branch, (centres, neighbours) rows of its source level
    nearest: Tensor  # (points of the finer level, 3) rows of this one
    weights: Tensor  # of those rows, by inverse distance


class Batch(NamedTuple):
    """Blocks of any sizes, laid end to end, so that none needs padding."""

    positions: Tensor
    features: Tensor
    levels: list[Level]


class _BlockLevel(NamedTuple):
    """A `Level` of one block, in its own rows."""

    positions: np.ndarray
    groups: list[np.ndarray]
    nearest: np.ndarray
    weights: np.ndarray


def make_batch(blocks: list[Scan], architecture: Architecture, device: torch.device) -> Batch:
    """Index blocks of float32 positions and features."""
    starts = [_starts([block.points for block in blocks])]  # by level, each block's first row

    def joined(arrays: Iterable[np.ndarray]) -> Tensor:
        return torch.from_numpy(np.concatenate(list(arrays))).to(device)

    def joined_rows(arrays: Iterable[np.ndarray], level: int) -> Tensor:
        return joined(rows + start for rows, start in zip(arrays, starts[level], strict=True))

    levels = []
    hierarchies = thread_map(lambda block: _hierarchy(block.points, architecture), blocks)
    for branches, parts in zip(architecture.levels, zip(*hierarchies, strict=True), strict=True):
        positions = [part.positions for part in parts]
        starts.append(_starts(positions))
        groups = [joined_rows((part.groups[i] for part in parts), b.source) for i, b in enumerate(branches)]
        nearest = joined_rows((part.nearest for part in parts), -1)
        levels.append(Level(joined(positions), groups, nearest, joined(part.weights for part in parts)))
    return Batch(joined(block.points for block in blocks), joined(block.features for block in blocks), levels)


def _starts(arrays: list[np.ndarray]) -> np.ndarray:
    return np.cumsum([0, *map(len, arrays[:-1])])


def _hierarchy(points: np.ndarray, architecture: Architecture) -> list[_BlockLevel]:
    trees, levels = [build_tree(points)], []
    # Sampling once is enough: the start of a farthest-point order is that of its own points.
    centres = points[farthest_in_tree(trees[0], -(-len(points) // THINNING))]
    for branches in architecture.levels:
        centres = centres[: -(-len(trees[-1].order) // THINNING)]
        trees.append(build_tree(centres))
        groups = [ball_query(trees[b.source], centres, b.radius, b.neighbours) for b in branches]
        # With under three centres, the missing ones come back infinitely far away and get no weight.
        nearest, distances = search(trees[-1], trees[-2], 3)
        weights = 1 / (distances + np.float32(1e-8))
        weights /= weights @ np.ones((3, 1), np.float32)  # faster than a sum along so short an axis
        levels.append(_BlockLevel(centres, groups, nearest, weights))
    return levels
