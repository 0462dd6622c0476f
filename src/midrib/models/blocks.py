"""Cutting a cloud into blocks: the points nearest to a centre, so that size follows density."""

from collections.abc import Iterator

import numpy as np

from midrib.geometry.neighbours import nearest_to
from midrib.geometry.tree import build_tree
from midrib.models.contract import Example


class BlockSampler:
    """Draws training blocks around labelled points, more often around those of rare classes."""

    def __init__(self, examples: list[Example], size: int) -> None:
        self.examples, self.size = examples, size
        self.trees = [build_tree(example.scan.points) for example in examples]
        self.starts = np.cumsum([0, *(len(example.labels) for example in examples)])
        labels = np.concatenate([example.labels for example in examples])
        self.by_class = [np.flatnonzero(labels == label) for label in np.unique(labels[labels >= 0])]
        shares = np.sqrt([len(rows) for rows in self.by_class])
        self.shares = shares / shares.sum()

    def draw(self, rng: np.random.Generator) -> tuple[int, np.ndarray]:
        """Return the index of an example and the rows of a block in it, nearest to the centre first."""
        row = rng.choice(self.by_class[rng.choice(len(self.shares), p=self.shares)])
        index = int(np.searchsorted(self.starts, row, side="right")) - 1
        example = self.examples[index]
        return index, nearest_to(self.trees[index], example.scan.points[row - self.starts[index]], self.size)


def shuffled_by(ids: np.ndarray) -> np.ndarray:
    """Return a random order in which two ids stand the same way round, whichever others are there."""
    mixed = ids.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return np.argsort((mixed ^ mixed >> np.uint64(31)) * np.uint64(0xD6E8FEB86659FD93))


def covering_blocks(points: np.ndarray, size: int, order: np.ndarray, core: float) -> Iterator[np.ndarray]:
    """Yield a block, nearest to the centre first, around each row in `order` that is in no earlier core."""
    tree, waiting = build_tree(points), np.ones(len(points), bool)
    for start in range(0, len(order), size):
        centres = order[start : start + size]
        while len(centres := centres[waiting[centres]]):
            rows = nearest_to(tree, points[centres[0]], size)
            rows = np.r_[centres[0], rows[rows != centres[0]]][:size]  # its own copies could crowd it out
            waiting[core_of(rows, len(points), core)] = False
            yield rows


def core_of(rows: np.ndarray, cloud_points: int, share: float) -> np.ndarray:
    """Return the rows that have enough context around them."""
    return rows if len(rows) == cloud_points else rows[: int(share * len(rows)) + 1]
