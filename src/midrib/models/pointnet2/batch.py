"""Sampling and grouping: every index that the network needs, worked out in numba beforehand."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from midrib.geometry.farthest import farthest_in_tree
from midrib.geometry.neighbours import ball_query, search
from midrib.geometry.tree import build_tree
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


def make_batch(blocks: list[Scan], architecture: Architecture, device: torch.device) -> Batch:
    """Index blocks of float32 positions and features."""
    hierarchies = thread_map(lambda block: _hierarchy(block.points, architecture), blocks)
    sizes = np.array(
        [
            [len(block.points), *(len(level[0]) for level in levels)]
            for block, levels in zip(blocks, hierarchies, strict=True)
        ]
    )
    starts = sizes.cumsum(axis=0) - sizes

    def joined(arrays: tuple[np.ndarray, ...], rows_of_level: int | None = None) -> Tensor:
        if rows_of_level is not None:
            arrays = tuple(rows + start for rows, start in zip(arrays, starts[:, rows_of_level], strict=True))
        return torch.from_numpy(np.concatenate(arrays)).to(device)

    levels = []
    for depth, branches in enumerate(architecture.levels):
        positions, nearest, weights, *groups = zip(*(levels[depth] for levels in hierarchies), strict=True)
        grouped = [joined(rows, branch.source) for rows, branch in zip(groups, branches, strict=True)]
        levels.append(Level(joined(positions), grouped, joined(nearest, depth + 1), joined(weights)))
    points, features = zip(*blocks, strict=True)
    return Batch(joined(points), joined(features), levels)


def _hierarchy(points: np.ndarray, architecture: Architecture) -> list[tuple[np.ndarray, ...]]:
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
        levels.append((centres, nearest, weights / (weights @ np.ones((3, 1), np.float32)), *groups))
    return levels
