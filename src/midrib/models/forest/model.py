"""The 3D Entangled Forest behind the model contract."""

import logging
from typing import NamedTuple

import numpy as np

from midrib.evaluation.metrics import confusion_matrix, mean_iou
from midrib.geometry.cells import grid_of
from midrib.models.contract import Checkpoint, Example, Graph, History, Scan, Task
from midrib.models.forest.descent import probabilities
from midrib.models.forest.growing import Growth, grow
from midrib.models.forest.trees import Forest, check
from midrib.models.settings import ForestSettings, TrainingSettings
from midrib.partition.regions import label_histograms

_ENOUGH_SCENES = 16  # with fewer, bags take blocks of them
_BLOCK_IN_SPACINGS = 100
_REACH_IN_SPACINGS = 80

log = logging.getLogger(__name__)


class Lessons(NamedTuple):
    """The segments of all training clouds, laid end to end."""

    unary: np.ndarray
    edges: np.ndarray
    measures: np.ndarray
    labels: np.ndarray
    groups: np.ndarray
    weights: np.ndarray


class EntangledForest:
    needs_validation = False

    def __init__(self, settings: ForestSettings, training: TrainingSettings, task: Task) -> None:
        self.task, self.reach = task, _REACH_IN_SPACINGS * task.spacing
        self.growth = Growth(**settings.model_dump(include=set(Growth._fields)))

    def fit(
        self,
        train_examples: list[Example],
        val_examples: list[Example],
        class_weights: np.ndarray,
        checkpoint: Checkpoint | None = None,
    ) -> History:
        unary, edges, measures, labels, groups, weights = self.lessons(train_examples)
        log.info("Growing %d trees on %s segments", self.growth.trees, f"{len(weights):,}")
        self.typical = np.median(unary, axis=0)  # stands in for a channel that a cloud lacks
        self.forest = grow(
            unary,
            edges,
            measures,
            labels,
            groups,
            class_weights,
            self.growth,
            sample_weights=weights,
            seed=self.task.seed,
        )
        history = {"trees": float(self.growth.trees), "nodes": float(len(self.forest.children))}
        confusions = [
            confusion_matrix(labels, self.label(scan, np.s_[:]).argmax(axis=1), self.task.classes)
            for scan, labels, _ in val_examples
        ]
        return [history | ({"val_miou": mean_iou(np.sum(confusions, axis=0))} if confusions else {})]

    def lessons(self, examples: list[Example]) -> Lessons:
        """A segment has its commonest label, and weighs the root of the points that have it."""
        clouds, first_part, first_group = [], 0, 0
        for scan, labels, _ in examples:
            graph, classes = _graph(scan), self.task.classes
            counts = label_histograms(graph.parts.ravel(), labels.repeat(graph.parts.shape[1]), classes)
            groups = np.zeros(len(counts), np.int64)
            if len(examples) < _ENOUGH_SCENES:
                side = _BLOCK_IN_SPACINGS * self.task.spacing
                groups[graph.parts] = grid_of(scan.points, side, columns=True)[1][:, None]
            clouds.append(
                Lessons(
                    graph.part_features,
                    graph.edges + first_part,
                    graph.edge_features,
                    np.where(counts.any(axis=1), counts.argmax(axis=1), -1),
                    groups + first_group,
                    np.sqrt(counts.max(axis=1)),
                )
            )
            first_part, first_group = first_part + len(counts), first_group + int(groups.max()) + 1
        return Lessons(*map(np.concatenate, zip(*clouds, strict=True)))

    def predict_proba(self, scan: Scan, wanted: np.ndarray, ids: np.ndarray) -> np.ndarray:
        return self.label(scan, wanted)

    def save(self) -> dict[str, np.ndarray]:
        return self.forest._asdict() | {"typical": self.typical}

    def load(self, arrays: dict[str, np.ndarray]) -> None:
        self.forest = Forest(*(arrays[name] for name in Forest._fields))
        self.typical = arrays["typical"].reshape(self.task.part_columns)
        check(self.forest, self.task.part_columns, self.task.classes)

    def label(self, scan: Scan, rows: np.ndarray | slice) -> np.ndarray:
        """Average a point's segments, one of each scale."""
        graph = _graph(scan)
        unary = np.where(np.isnan(graph.part_features), self.typical, graph.part_features)
        by_part = probabilities(self.forest, unary, graph.edges, graph.edge_features)
        return np.mean([by_part[parts] for parts in graph.parts[rows].T], axis=0)


def _graph(scan: Scan) -> Graph:
    assert scan.graph is not None
    return scan.graph
