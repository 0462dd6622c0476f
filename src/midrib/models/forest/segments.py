"""Segments as the kernels take them. Each has a bit for each candidate, so a window filters all at once."""

from typing import NamedTuple

import numpy as np

from midrib.errors import MidribError
from midrib.geometry.links import as_links
from midrib.kernels.jit import inlined, kernel
from midrib.kernels.threads import in_parallel
from midrib.models.forest.trees import BINS, BORDERS
from midrib.partition.pairs import MOST_PAIRS, PAIR_MEASURES

_CUT_SAMPLE = 20_000


class Segments(NamedTuple):
    unary: np.ndarray  # (n, features) float32
    candidates: np.ndarray  # (n, MOST_PAIRS) int32, padded with zeros that no bit stands for
    below: np.ndarray  # (n, BORDERS) uint32 the candidates whose measure is below each border


def cuts_of(measures: np.ndarray) -> np.ndarray:
    """Return the values that divide each pair measure into bins of equal count."""
    measures = _checked_measures(measures, len(measures))
    if len(measures) == 0:
        return np.zeros((len(PAIR_MEASURES), BINS - 1), np.float32)
    sample = measures[np.random.default_rng(0).integers(len(measures), size=_CUT_SAMPLE)]
    return np.quantile(sample, np.arange(1, BINS) / BINS, axis=0).T.astype(np.float32, order="C")


def segments_of(unary: np.ndarray, edges: np.ndarray, measures: np.ndarray, cuts: np.ndarray) -> Segments:
    unary = np.require(unary, np.float32, ["C", "W"])
    if unary.ndim != 2 or not np.isfinite(unary).all():
        raise MidribError("the segments' features must be finite and of the shape (segments, features)")
    edges, measures = as_links(edges, len(unary)), _checked_measures(measures, len(edges))
    counts = np.bincount(edges[:, 1], minlength=len(unary))
    if (np.diff(edges[:, 1]) < 0).any() or counts.max(initial=0) > MOST_PAIRS:
        raise MidribError(f"pairs must be sorted by target, with at most {MOST_PAIRS} to each")
    candidates = np.zeros((len(unary), MOST_PAIRS), np.int32)
    below = np.zeros((len(unary), BORDERS), np.uint32)
    starts = np.r_[0, np.cumsum(counts)]
    in_parallel(_bin_pairs, len(unary), starts, edges, measures, cuts, candidates, below)
    return Segments(unary, candidates, below)


@inlined
def within(below: np.ndarray, segment: int, low: int, high: int) -> int:
    """Return the bits of a segment's candidates that lie between two borders."""
    return below[segment, np.uint16(high)] & ~below[segment, np.uint16(low)]


def _checked_measures(measures: np.ndarray, count: int) -> np.ndarray:
    measures, shape = np.require(measures, np.float32, ["C", "W"]), (count, len(PAIR_MEASURES))
    if measures.shape != shape or not np.isfinite(measures).all():
        raise MidribError(f"the pair measures must be finite and of the shape {shape}")
    return measures


@kernel
def _bin_pairs(
    first: int,
    last: int,
    starts: np.ndarray,
    edges: np.ndarray,
    measures: np.ndarray,
    cuts: np.ndarray,
    candidates: np.ndarray,
    below: np.ndarray,
) -> None:
    for segment in range(first, last):
        for rank in range(starts[segment + 1] - starts[segment]):
            pair = starts[segment] + rank
            candidates[segment, rank] = edges[pair, 0]
            for measure in range(len(cuts)):
                passed = 0
                for cut in range(BINS - 1):
                    passed += cuts[measure, cut] < measures[pair, measure]
                below[segment, measure * (BINS + 1) + passed + 1] |= 1 << rank
        for measure in range(len(cuts)):
            so_far = 0
            for border in range(measure * (BINS + 1), (measure + 1) * (BINS + 1)):
                so_far |= below[segment, border]
                below[segment, border] = so_far
