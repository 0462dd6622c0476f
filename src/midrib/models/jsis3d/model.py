"""JSIS3D behind the model contract: MT-PNet, mean shift in each window, merging, and the CRF."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from torch import Tensor

from midrib.instances.crf import Kernel, likeliest_objects, mean_field
from midrib.instances.lattice import GaussianFilter
from midrib.instances.mean_shift import mean_shift, spaced_seeds
from midrib.instances.merging import Window, merged_windows
from midrib.instances.parts import connected_parts, fragment_sizes, intersected, without_fragments
from midrib.models.block_network import probabilities_in
from midrib.models.contract import Checkpoint, Example, History, Scan, Task
from midrib.models.jsis3d.losses import embedding_loss
from midrib.models.jsis3d.network import EXTRA_OUTPUTS, Network
from midrib.models.point_network import Backbone, PointNetwork
from midrib.models.pointnet.model import pointnet
from midrib.models.pointnet2.model import pointnet2
from midrib.models.settings import Jsis3dSettings, TrainingSettings

_BACKBONES: dict[str, Callable[..., Backbone]] = {"pointnet": pointnet, "pointnet2": pointnet2}
_CELL_IN_SPACINGS = 1.4  # an instance ends at a gap of three such cells
_UNIT_IN_SPACINGS = 2  # of positions in an embedding, with the gate wide open


class Jsis3d(PointNetwork):
    title = "MT-PNet"
    labelling_core = 0.5  # windows are merged by what they share

    def __init__(self, settings: Jsis3dSettings, training: TrainingSettings, task: Task) -> None:
        self.settings, self.fragment_sizes = settings, np.zeros(task.classes)
        backbone = _BACKBONES[settings.backbone](
            settings, task, task.classes + settings.embedding + EXTRA_OUTPUTS
        )
        build = partial(Network, backbone, task.classes, _UNIT_IN_SPACINGS * task.spacing)
        super().__init__(Backbone(build, backbone.batch, Network.with_penalty), settings, training, task)

    def fit(
        self,
        train_examples: list[Example],
        val_examples: list[Example],
        class_weights: np.ndarray,
        checkpoint: Checkpoint | None = None,
    ) -> History:
        self.fragment_sizes = fragment_sizes([(e.instances, e.labels) for e in train_examples], self.classes)
        return super().fit(train_examples, val_examples, class_weights, checkpoint)

    def predict_proba(self, scan: Scan, wanted: np.ndarray, ids: np.ndarray) -> np.ndarray:
        return self.predict_instances(scan, wanted, ids)[0][wanted]

    def predict_instances(
        self, scan: Scan, wanted: np.ndarray, ids: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        windows = []

        def keeping_clusters() -> Iterator[tuple[np.ndarray, np.ndarray]]:
            for rows, (probabilities, clusters) in self._cover(scan, wanted, ids, self._digest):
                windows.append(Window(rows, clusters))
                yield rows, probabilities

        probabilities = self._blended(keeping_clusters(), len(wanted))
        if not windows:  # Preparation left no wanted point.
            return probabilities, np.full(len(wanted), -1)
        objects = merged_windows(windows, len(wanted))
        seen, crf = np.flatnonzero(objects >= 0), self.settings.crf
        if crf.steps:
            kernels = self._kernels(scan.points[seen], scan.features[seen])
            probabilities[seen], beliefs = mean_field(
                probabilities[seen], objects[seen], kernels, crf.coupling, crf.steps
            )
            objects[seen] = likeliest_objects(beliefs)
        labels = np.where(objects >= 0, probabilities.argmax(axis=1), -1)
        pieces = connected_parts(scan.points, labels, _CELL_IN_SPACINGS * self.inputs.spacing)
        instances = intersected(objects, pieces)
        return probabilities, without_fragments(
            instances, labels, scan.points, self.fragment_sizes, self.inputs.spacing
        )

    def save(self) -> dict[str, np.ndarray]:
        return super().save() | {"instances.fragment_sizes": self.fragment_sizes}

    def load(self, arrays: dict[str, np.ndarray]) -> None:
        super().load(arrays)
        self.fragment_sizes = arrays["instances.fragment_sizes"].reshape(self.classes)

    def _loss(self, outputs: Tensor, blocks: list[tuple[Example, np.ndarray]], weights: np.ndarray) -> Tensor:
        instances = [
            np.where(example.labels[rows] >= 0, example.instances[rows], -1) for example, rows in blocks
        ]
        return super()._loss(outputs, blocks, weights) + embedding_loss(outputs[:, self.classes :], instances)

    def _digest(self, outputs: Tensor) -> tuple[np.ndarray, np.ndarray]:
        embeddings, bandwidth = outputs[:, self.classes :].numpy(), self.settings.bandwidth
        clusters = mean_shift(embeddings, bandwidth, spaced_seeds(embeddings, bandwidth))
        return probabilities_in(outputs[:, : self.classes]), clusters

    def _kernels(self, points: np.ndarray, features: np.ndarray) -> list[Kernel]:
        crf, kinds = self.settings.crf, self.inputs.kinds
        places = points / (crf.distance * self.inputs.spacing)
        sensed = np.flatnonzero(np.isin(kinds, ["colour", "sensor"]))[:3]
        looks = np.nan_to_num(features[:, sensed]) / crf.colour_distance
        return [
            (crf.position_weight, GaussianFilter(places)),
            (crf.colour_weight, GaussianFilter(np.hstack([places, looks]))),
        ]
