"""A forest as flat arrays."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from midrib.models.settings import ENTANGLED_TESTS
from midrib.partition.pairs import PAIR_MEASURES

EXISTING_SEGMENT, TOP_N, INVERSE_TOP_N, NODE_DESCENDANT, COMMON_ANCESTOR, UNARY = range(6)

# The columns of `Forest.tests`. A window takes two: the borders that a pair measure must lie between.
#   kind              subject         extent
#   unary             a feature
#   either TopN       a class         N
#   node descendant   a node's turns  that node's depth
#   common ancestor                   the most steps up
KIND, SUBJECT, EXTENT, ANGLE_WINDOW, DISTANCE_WINDOW, TEST_COLUMNS = 0, 1, 2, 3, 5, 7

# The columns of `Forest.marks`, which are all that a segment can know of the node that a neighbour is at.
TRAIL = 0  # the node's depth in `DEPTH_BITS` bits, and above them a bit for each turn from the root
FAVOURITES = 1  # its `RANKS` heaviest classes in `CLASS_BITS` bits each, counted from 1
DEPTH_BITS, CLASS_BITS, RANKS = 6, 15, 4

MOST_DEPTH = 48
MOST_SUBJECTS = (1 << CLASS_BITS) - 1
BINS = 32  # of each pair measure. Border b of measure m has the number m * (BINS + 1) + b.
BORDERS = len(PAIR_MEASURES) * (BINS + 1)


class Forest(NamedTuple):
    """Nodes come tree by tree, and each after its parent."""

    roots: np.ndarray  # (trees,) int32
    children: np.ndarray  # (nodes,) int32 where a failed test leads, or one further if passed; ~row in a leaf
    tests: np.ndarray  # (nodes, TEST_COLUMNS) int16
    thresholds: np.ndarray  # (nodes,) float32 that a unary feature must exceed
    marks: np.ndarray  # (nodes, 2) int64
    leaves: np.ndarray  # (rows, classes) float32 probabilities
    cuts: np.ndarray  # (pair measures, BINS - 1) float32 values of the inner borders


def check(forest: Forest, features: int, classes: int) -> None:
    """Raise a ValueError unless the forest is safe to run on segments with so many features."""
    nodes = forest.children.size
    layouts = {
        "roots": (np.int32, (forest.roots.size,)),
        "children": (np.int32, (nodes,)),
        "tests": (np.int16, (nodes, TEST_COLUMNS)),
        "thresholds": (np.float32, (nodes,)),
        "marks": (np.int64, (nodes, 2)),
        "leaves": (np.float32, (forest.leaves.size // max(classes, 1), classes)),
        "cuts": (np.float32, (len(PAIR_MEASURES), BINS - 1)),
    }
    for name, (dtype, shape) in layouts.items():
        array = getattr(forest, name)
        if array.dtype != dtype or array.shape != shape or array.size == 0:
            raise ValueError(f"the forest's {name} cannot be {array.dtype} of the shape {array.shape}")

    splits = np.flatnonzero(forest.children >= 0)
    tests = forest.tests[splits]
    ranges = {
        "roots": (forest.roots, 0, nodes),
        "children": (forest.children[splits], splits + 1, nodes - 1),
        "leaf rows": (~forest.children[forest.children < 0], 0, len(forest.leaves)),
        "kinds of test": (tests[:, KIND], 0, UNARY + 1),
        "features": (tests[tests[:, KIND] == UNARY, SUBJECT], 0, features),
        "extents": (tests[:, EXTENT], 0, MOST_DEPTH + 1),
        "windows": (tests[:, ANGLE_WINDOW:], 0, BORDERS),
        "probabilities": (forest.leaves, 0, 2),
    }
    for name, (values, least, beyond) in ranges.items():
        if not ((values >= least) & (values < beyond)).all():
            raise ValueError(f"some of the forest's {name} are out of range")
    first_children = forest.children[splits]
    if (np.bincount(np.r_[forest.roots, first_children, first_children + 1], minlength=nodes) != 1).any():
        raise ValueError("the forest's nodes do not form trees")
    if any(depth == MOST_DEPTH for depth, _ in enumerate(_splits_by_depth(forest))):
        raise ValueError(f"the forest is over {MOST_DEPTH} levels deep")


def uses_by_depth(forest: Forest, features: int) -> np.ndarray:
    """Count the splits at each depth (rows) on each unary feature, and then on each of `ENTANGLED_TESTS`."""
    kinds, width = forest.tests[:, KIND].astype(np.int64), features + len(ENTANGLED_TESTS)
    columns = np.where(kinds == UNARY, forest.tests[:, SUBJECT], features + kinds)
    rows = [np.bincount(columns[splits], minlength=width) for splits in _splits_by_depth(forest)]
    return np.array(rows, np.int64).reshape(-1, width)


def _splits_by_depth(forest: Forest) -> Iterator[np.ndarray]:
    level = forest.roots
    while len(splits := level[forest.children[level] >= 0]):
        yield splits
        level = np.r_[forest.children[splits], forest.children[splits] + 1]
