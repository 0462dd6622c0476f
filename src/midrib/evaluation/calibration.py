"""Whether a confidence of 0.9 is right nine times in ten."""

import numpy as np
from scipy.special import log_softmax

CALIBRATION_COLUMNS = ["bin", "points", "confidence", "accuracy", "error"]
_BINS = 15
_TEMPERATURES = np.geomspace(0.5, 4, 19)


def calibration_counts(confidence: np.ndarray, is_right: np.ndarray) -> np.ndarray:
    """Return, for bins of confidence, the points, their summed confidence, and how many are right."""
    bins = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    return np.stack(
        [np.bincount(bins, weights, _BINS) for weights in (None, confidence, is_right)], dtype=float
    )


def calibration_error(counts: np.ndarray) -> float:
    """Return the expected calibration error: how far accuracy is from confidence, averaged over the bins."""
    points, confidence, right = counts
    return float(np.abs(confidence - right).sum() / points.sum())


def calibration_rows(counts: np.ndarray) -> list[list[object]]:
    """Return the rows of `calibration.csv`: one for each bin that has points, and then `all`."""
    parts = {f"{i / _BINS:.2f} to {(i + 1) / _BINS:.2f}": counts[:, [i]] for i in np.flatnonzero(counts[0])}
    return [
        [name, int(part[0].sum()), *(part[1:].sum(axis=1) / part[0].sum()).tolist(), calibration_error(part)]
        for name, part in (parts | {"all": counts}).items()
    ]


def best_temperature(scores: np.ndarray, labels: np.ndarray) -> float:
    """Return the divisor of the scores under which the labels are likeliest. Those of -1 are left out."""
    scores, labels = np.ascontiguousarray(scores[labels >= 0].T), labels[None, labels >= 0]
    likelihoods = [
        np.take_along_axis(log_softmax(scores / float(t), axis=0), labels, 0).sum() for t in _TEMPERATURES
    ]
    return float(_TEMPERATURES[np.argmax(likelihoods)])
