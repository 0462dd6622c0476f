"""From labelled clouds to what a model is fitted on: class weights, and a part held out for validation."""

import numpy as np

from midrib.errors import MidribError
from midrib.geometry.cells import grid_of
from midrib.models.contract import Example

_MAX_WEIGHT = 100
_EXPONENTS = {"none": 0.0, "sqrt": 0.5, "inverse": 1.0}
_HELD_OUT_SHARE = 0.15
_HELD_OUT_SIDE_IN_SPACINGS = 48


def class_counts(examples: list[Example], classes: int) -> np.ndarray:
    labels = np.concatenate([np.empty(0, int), *(example.labels for example in examples)])
    return np.bincount(labels[labels >= 0], minlength=classes)


def require_labels(examples: list[Example], names: list[str], every_class: bool) -> None:
    counts = class_counts(examples, len(names))
    if not every_class and not counts.any():
        raise MidribError("training.labelled_share: leaves no training point a label; raise it")
    if every_class and not counts.all():
        raise MidribError(
            f"classes.{names[counts.argmin()]}: none of its training points is left after preparation; "
            "widen prepare.crop, thin less, or remove the class"
        )


def class_weights(
    examples: list[Example], names: list[str], scheme: str, factors: dict[str, float]
) -> np.ndarray:
    counts = class_counts(examples, len(names)).clip(1)
    inverse = np.minimum(counts.sum() / (len(names) * counts), _MAX_WEIGHT)
    return inverse ** _EXPONENTS[scheme] * [factors.get(name, 1.0) for name in names]


def hold_out(examples: list[Example], classes: int, spacing: float) -> tuple[list[Example], list[Example]]:
    """Split the labels into training and validation, by whole squares of ground.

    No class loses over half of its points. Where no square can be spared, both parts are the whole.
    """
    rng, spare = np.random.default_rng(0), class_counts(examples, classes) / 2
    budget = 2 * _HELD_OUT_SHARE * spare.sum()
    squares: list[np.ndarray] = []
    contents: list[np.ndarray] = []
    for scan, labels, _ in examples:
        grid, square = grid_of(scan.points, _HELD_OUT_SIDE_IN_SPACINGS * spacing, columns=True)
        counts = np.bincount((square * classes + labels)[labels >= 0], minlength=grid.occupied * classes)
        squares.append(square + len(contents))
        contents.extend(counts.reshape(-1, classes))

    held = np.zeros(len(contents), np.bool_)
    for index in rng.permutation(len(contents)):
        if budget > 0 and contents[index].any() and (contents[index] <= spare).all():
            held[index], spare, budget = True, spare - contents[index], budget - contents[index].sum()
    if not held.any():
        return examples, examples

    def part(chosen: np.ndarray) -> list[Example]:
        return [
            example._replace(labels=np.where(chosen[square], example.labels, -1))
            for example, square in zip(examples, squares, strict=True)
        ]

    return part(~held), part(held)
