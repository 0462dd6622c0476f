"""Precision, recall and average precision of instances, matched one to one at an IoU of 0.5."""

from typing import NamedTuple

import numpy as np

INSTANCE_SCORES = "precision", "recall", "ap50"
_LEAST_IOU = 0.5


class Instances(NamedTuple):
    ids: np.ndarray  # of each point, counted from 0; -1 for none
    classes: np.ndarray  # of each instance


class Matches(NamedTuple):
    """The predicted instances of a cloud, and the classes of its true ones."""

    classes: np.ndarray
    confidences: np.ndarray
    is_hit: np.ndarray
    true_classes: np.ndarray


def match(truth: Instances, predicted: Instances, confidence: np.ndarray) -> Matches:
    """Let each prediction, surest first, take the best true instance of its class that is still free.

    Points in no true instance count in no IoU, and a prediction that is mostly such points is left out.
    """
    count, known, guessed = len(predicted.classes), truth.ids >= 0, predicted.ids >= 0
    true_sizes = np.bincount(truth.ids[known], minlength=len(truth.classes))
    whole_sizes, sizes = (
        np.bincount(predicted.ids[rows], minlength=count) for rows in (guessed, guessed & known)
    )
    confidences = np.bincount(predicted.ids[guessed], confidence[guessed], count) / whole_sizes.clip(1)
    counted = (sizes > 0) & (2 * sizes >= whole_sizes)

    both = guessed & known
    pairs, shared = np.unique(
        truth.ids[both].astype(np.int64) * count + predicted.ids[both], return_counts=True
    )
    true, guess = np.divmod(pairs, max(count, 1))
    ious = shared / (true_sizes[true] + sizes[guess] - shared)
    good = (ious >= _LEAST_IOU) & (truth.classes[true] == predicted.classes[guess]) & counted[guess]
    is_hit, is_taken = np.zeros(count, bool), np.zeros(len(truth.classes), bool)
    for pair in sorted(np.flatnonzero(good), key=lambda pair: (-confidences[guess[pair]], -ious[pair])):
        if not (is_hit[guess[pair]] or is_taken[true[pair]]):
            is_hit[guess[pair]] = is_taken[true[pair]] = True
    return Matches(
        predicted.classes[counted], confidences[counted], is_hit[counted], truth.classes[true_sizes > 0]
    )


def instance_rows(clouds: list[Matches], names: list[str]) -> list[dict[str, object]]:
    """Return the rows of `instances.csv`. A class that is neither in the truth nor predicted is blank."""
    pooled = Matches(*map(np.concatenate, zip(*clouds, strict=True)))
    scores = [_class_scores(pooled, label) for label in range(len(names))]
    present = [each for each in scores if each]
    means = np.mean(present, axis=0).tolist() if present else None
    return [
        {"class": name} | dict(zip(INSTANCE_SCORES, values or [None] * 3, strict=True))
        for name, values in zip([*names, "all"], [*scores, means], strict=True)
    ]


def _class_scores(matches: Matches, label: int) -> list[float] | None:
    own, true_count = matches.classes == label, np.count_nonzero(matches.true_classes == label)
    hits = matches.is_hit[own][np.argsort(-matches.confidences[own], kind="stable")]
    if not (len(hits) or true_count):
        return None
    precisions = hits.cumsum() / np.arange(1, len(hits) + 1)
    envelope = np.maximum.accumulate(precisions[::-1])[::-1]
    totals = max(len(hits), 1), max(true_count, 1), max(true_count, 1)
    return (np.array([hits.sum(), hits.sum(), envelope[hits].sum()]) / totals).tolist()
