"""One trained and scored model, as the reports see it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from midrib.cloud import Table
from midrib.evaluation.calibration import calibration_error
from midrib.evaluation.metrics import class_scores, metrics_rows
from midrib.pipeline.model_file import Card

Rows = Sequence[Mapping[str, str]]  # of a CSV file


class Origin(NamedTuple):
    dataset: str
    source: str | None
    simulated: bool


class Run(NamedTuple):
    card: Card
    confusion: np.ndarray
    calibration: np.ndarray
    shown: str
    excerpt: Table
    history: Rows
    instances: Rows = ()
    partition: Rows = ()
    costs: Mapping[str, float] = {}
    model_file: str = ""

    @property
    def metrics(self) -> list[dict[str, Any]]:
        return metrics_rows(self.confusion, list(self.card.classes))

    @property
    def scores(self) -> dict[str, float]:
        overall = self.metrics[-1]
        return {
            "miou": overall["iou"],
            **{name: overall[name] for name in ("accuracy", "precision", "recall", "f1")},
            "calibration_error": calibration_error(self.calibration),
            "ap50": float((self.instances[-1]["ap50"] if self.instances else "") or "nan"),
            **{
                name: float(self.partition[-1][name] if self.partition else "nan")
                for name in ("parts", "best_miou")
            },
        }

    @property
    def class_scores(self) -> dict[str, np.ndarray]:
        """A class's `accuracy` is here against all the rest, as in Rigotto's Table 7.7."""
        confusion = self.confusion
        wrong = confusion.sum(axis=0) + confusion.sum(axis=1) - 2 * confusion.diagonal()
        return class_scores(confusion) | {"accuracy": 1 - wrong / confusion.sum()}
