"""Scores from one confusion matrix, pooled over all clouds."""

import numpy as np

SCORES = "iou", "precision", "recall", "f1"


def confusion_matrix(truth: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """Count points by true class (rows) and predicted class. Those whose truth is -1 are left out."""
    scored = truth >= 0
    pairs = truth[scored].astype(np.int64) * classes + predicted[scored]
    return np.bincount(pairs, minlength=classes * classes).reshape(classes, classes)


def class_scores(confusion: np.ndarray) -> dict[str, np.ndarray]:
    """Return each of `SCORES` by class: NaN for a class that is neither in the truth nor predicted."""
    hits, support, predicted = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    totals = support + predicted - hits, predicted, support, (support + predicted) / 2
    return {
        name: np.where(support + predicted > 0, hits / np.maximum(total, 0.5), np.nan)
        for name, total in zip(SCORES, totals, strict=True)
    }


def mean_iou(confusion: np.ndarray) -> float:
    return float(np.nanmean(class_scores(confusion)["iou"]))


def metrics_rows(confusion: np.ndarray, names: list[str]) -> list[dict[str, object]]:
    """Return the rows of `metrics.csv`. A class's accuracy is its recall; that of `all` is overall."""
    scores = class_scores(confusion)
    columns = {name: [*values, np.nanmean(values)] for name, values in scores.items()}
    columns["accuracy"] = [*scores["recall"], confusion.trace() / confusion.sum()]
    supports = [*confusion.sum(axis=1), confusion.sum()]
    return [
        {"class": name, "support": int(supports[row])}
        | {score: None if np.isnan(values[row]) else float(values[row]) for score, values in columns.items()}
        for row, name in enumerate([*names, "all"])
    ]
