"""What every model takes, and what it can do."""

from pathlib import Path
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np
from safetensors import SafetensorError, safe_open

History = list[dict[str, float]]


class Task(NamedTuple):
    """What a model is built for."""

    kinds: np.ndarray  # of each column of point features
    classes: int
    spacing: float
    seed: int
    edge_kinds: np.ndarray = np.empty(0, str)
    part_columns: int = 0


class Graph(NamedTuple):
    parts: np.ndarray  # (n,) the part of each point; for a forest (n, scales), numbered on through the scales
    edges: np.ndarray  # (m, 2) source and target parts, sorted by target
    edge_features: np.ndarray  # (m, columns) float32
    part_features: np.ndarray = np.empty(0)  # (parts, columns) float32, for a forest


class Scan(NamedTuple):
    """A prepared cloud, as a model sees it. Labels travel apart."""

    points: np.ndarray  # (n, 3) float32 metres about a local origin
    features: np.ndarray  # (n, columns) float32; outside training, a column that is not known is NaN
    graph: Graph | None = None  # for a model of regions


class Example(NamedTuple):
    scan: Scan
    labels: np.ndarray  # (n,) class indices, -1 where there is nothing to learn
    instances: np.ndarray = np.empty(0, int)  # (n,) counted from 0, or -1; for an `InstanceModel`


class Checkpoint(NamedTuple):
    """Where training keeps its progress. What is there under another stamp is not resumed."""

    path: Path
    stamp: str

    def metadata(self) -> dict[str, str]:
        """Return nothing unless the file is whole and belongs to this run."""
        try:
            with safe_open(self.path, "np") as file:
                metadata = file.metadata()
        except (FileNotFoundError, SafetensorError):
            return {}
        return metadata if metadata["stamp"] == self.stamp else {}


class Model(Protocol):
    reach: float  # metres around a point whose features bear on its label
    needs_validation: bool  # to choose among its states

    def fit(
        self,
        train_examples: list[Example],
        val_examples: list[Example],
        class_weights: np.ndarray,
        checkpoint: Checkpoint | None = None,
    ) -> History: ...

    def predict_proba(self, scan: Scan, wanted: np.ndarray, ids: np.ndarray) -> np.ndarray:
        """Return a row for each point in the mask `wanted`.

        Whatever is arbitrary must follow `ids`, which are the same for a point in every tile that holds it.
        """

    def save(self) -> dict[str, np.ndarray]: ...

    def load(self, arrays: dict[str, np.ndarray]) -> None: ...


@runtime_checkable
class InstanceModel(Protocol):
    """A model that also tells objects apart."""

    def predict_instances(
        self, scan: Scan, wanted: np.ndarray, ids: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return every point's probabilities and instance, known for the wanted ones and some around.

        Instances count from 0. A point in none has -1.
        """
