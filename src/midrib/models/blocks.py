"""Cutting a cloud into blocks: the points nearest to a centre, so that size follows density."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from midrib.geometry.tree import build_tree
from midrib.geometry.within import nearest_to
from midrib.models.contract import Example

VALIDATION_CORE = 0.6  # a share of a block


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

    def draw(self, rng: np.random.Generator, share: float = 1) -> tuple[int, np.ndarray]:
        """Return the index of an example and the rows of a block in it, nearest to the centre first.

        With a `share`, the block is that share of the points of a wider one.
        """
        row = rng.choice(self.by_class[rng.choice(len(self.shares), p=self.shares)])
        index = int(np.searchsorted(self.starts, row, side="right")) - 1
        centre = self.examples[index].scan.points[row - self.starts[index]]
        rows = nearest_to(self.trees[index], centre, round(self.size / share))
        return index, rows if share == 1 else rows[np.r_[True, rng.random(len(rows) - 1) < share]]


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


def validation_blocks(examples: list[Example], size: int, count: int) -> list[tuple[int, np.ndarray]]:
    """Return about `count` fixed blocks, and at least one of each example, as its index and rows."""
    blocks = []
    for index, (scan, labels, _) in enumerate(examples):
        order = np.random.default_rng(0).permutation(len(labels))
        cover = covering_blocks(scan.points, size, order[labels[order] >= 0], VALIDATION_CORE)
        blocks += [(index, rows) for rows in islice(cover, -(-count // len(examples)))]
    return blocks


def boxes_with_margins(
    points: np.ndarray, wanted: np.ndarray, size: int, margin: float
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Halve the plan until each box with its margin has at most `size` points, or is mostly margin.

    Yield the rows of each, and a mask of those that are wanted and inside. Every wanted point is inside one.
    """
    waiting = [(np.arange(len(points)), wanted, np.ascontiguousarray(points[:, :2].T))]
    while waiting:
        rows, is_inside, plan = waiting.pop()
        if not is_inside.any():
            continue
        own = plan.compress(is_inside, axis=1)
        low, high = own.min(axis=1), own.max(axis=1)
        axis = np.argmax(high - low)
        if len(rows) <= size or high[axis] - low[axis] < 2 * margin:
            yield rows, is_inside
            continue
        beyond = plan[axis] - (low[axis] + high[axis]) / 2
        for is_near, is_own in (beyond < margin, beyond < 0), (beyond >= -margin, beyond >= 0):
            waiting.append((rows[is_near], (is_inside & is_own)[is_near], plan.compress(is_near, axis=1)))


def core_of(rows: np.ndarray, cloud_points: int, share: float) -> np.ndarray:
    """Return the rows that have enough context around them."""
    return rows if len(rows) == cloud_points else rows[: int(share * len(rows)) + 1]
