"""Cutting a cloud into blocks: the points nearest to a centre, so that size follows density."""

from collections.abc import Iterator

import numpy as np

from midrib.geometry.neighbours import nearest_to
from midrib.geometry.tree import build_tree
from midrib.models.contract import Example

_CORE_SHARE = 0.6  # of a block's points, those with enough context around them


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

    def draw(self, rng: np.random.Generator) -> tuple[Example, np.ndarray]:
        """Return an example and the rows of a block in it, nearest to the centre first."""
        row = rng.choice(self.by_class[rng.choice(len(self.shares), p=self.shares)])
        index = np.searchsorted(self.starts, row, side="right") - 1
        example = self.examples[index]
        return example, nearest_to(
            self.trees[index], example.scan.points[row - self.starts[index]], self.size
        )


def covering_blocks(points: np.ndarray, size: int, wanted: np.ndarray | None = None) -> Iterator[np.ndarray]:
    """Yield blocks, nearest to the centre first, until every wanted point has been in the core of one."""
    tree = build_tree(points)
    waiting = np.ones(len(points), bool) if wanted is None else wanted.copy()
    order = np.random.default_rng(0).permutation(len(points))
    for start in range(0, len(order), size):
        centres = order[start : start + size]
        while len(centres := centres[waiting[centres]]):
            rows = nearest_to(tree, points[centres[0]], size)
            rows = np.r_[centres[0], rows[rows != centres[0]]][:size]  # its own copies could crowd it out
            waiting[core_of(rows, len(points))] = False
            yield rows


def core_of(rows: np.ndarray, cloud_points: int) -> np.ndarray:
    return rows if len(rows) == cloud_points else rows[: int(_CORE_SHARE * len(rows)) + 1]
