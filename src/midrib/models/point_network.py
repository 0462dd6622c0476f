"""A network that gives a row of outputs for every point of a block, behind the model contract."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from torch import Tensor, nn

from midrib.evaluation.metrics import confusion_matrix, mean_iou
from midrib.models.block_network import BlockNetwork, Digest, Probe, probabilities_in
from midrib.models.blocks import (
    VALIDATION_CORE,
    BlockSampler,
    core_of,
    covering_blocks,
    shuffled_by,
    validation_blocks,
)
from midrib.models.contract import Checkpoint, Example, History, Scan, Task
from midrib.models.inputs import Inputs
from midrib.models.settings import PointSettings, TrainingSettings
from midrib.models.trainer import Loss
from midrib.progress import track

_BATCH_POINTS = 1 << 15  # when labelling
_VALIDATION_BLOCKS = 96


class Backbone(NamedTuple):
    build: Callable[[], nn.Module]
    batch: Callable[..., Any]  # of a list of blocks, on a `device`
    # In training: the network's outputs for a batch, and a loss of its own.
    with_penalty: Callable[[Any, Any], tuple[Tensor, Tensor | float]] = lambda network, x: (network(x), 0)


def block_width(settings: PointSettings, task: Task) -> float:
    """Return that of a block on a flat surface, in metres."""
    return 2 * task.spacing * (int(settings.block_points) / np.pi) ** 0.5


class PointNetwork(BlockNetwork):
    labelling_core = 0.9  # more than in validation, since blocks that overlap are averaged

    def __init__(
        self, backbone: Backbone, settings: PointSettings, training: TrainingSettings, task: Task
    ) -> None:
        self.backbone, self.block_points = backbone, int(settings.block_points)
        self.reach = block_width(settings, task)
        super().__init__(
            backbone.build, Inputs(task.kinds, task.spacing, training.colour_drop), training, task
        )

    def fit(
        self,
        train_examples: list[Example],
        val_examples: list[Example],
        class_weights: np.ndarray,
        checkpoint: Checkpoint | None = None,
    ) -> History:
        self.inputs.fit([example.scan for example in train_examples])
        sampler = BlockSampler(train_examples, self.block_points)

        def draw_loss(rng: np.random.Generator) -> Loss:
            drawn = [sampler.draw(rng) for _ in range(self.training.batch_size)]
            blocks = [(train_examples[index], rows) for index, rows in drawn]
            batch = self._batch([(example.scan, rows) for example, rows in blocks], rng)

            def loss() -> Tensor:
                outputs, penalty = self.backbone.with_penalty(self.network, batch)
                return self._loss(outputs, blocks, class_weights) + penalty

            return loss

        held_out = self._validation_blocks(val_examples)
        return self._train([draw_loss], lambda: self._score(held_out), checkpoint)

    def predict_proba(self, scan: Scan, wanted: np.ndarray, ids: np.ndarray) -> np.ndarray:
        return self._blended(self._cover(scan, wanted, ids, probabilities_in), len(wanted))[wanted]

    def probes(self, examples: list[Example], count: int) -> Iterator[Probe]:
        sampler, rng = BlockSampler(examples, self.block_points), np.random.default_rng(0)
        for index, rows in (sampler.draw(rng) for _ in range(count)):
            batch = self._batch([(examples[index].scan, rows)])
            yield Probe(batch.features, partial(self._probabilities, batch), examples[index].labels[rows])

    def _probabilities(self, batch: Any, features: Tensor) -> Tensor:
        return self.network.eval()(batch._replace(features=features))[:, : self.classes].softmax(dim=1)

    def _loss(self, outputs: Tensor, blocks: list[tuple[Example, np.ndarray]], weights: np.ndarray) -> Tensor:
        labels = np.concatenate([example.labels[rows] for example, rows in blocks])
        return self._class_loss(outputs[:, : self.classes], labels, weights)

    def _cover(
        self, scan: Scan, wanted: np.ndarray, ids: np.ndarray, digest: Digest
    ) -> Iterable[tuple[np.ndarray, Any]]:
        """Run blocks that between them hold every wanted point."""
        cover = covering_blocks(scan.points, self.block_points, shuffled_by(ids), self.labelling_core)
        blocks = [(scan, rows) for rows in cover if wanted[rows].any()]
        return track(self._label(blocks, digest), "Labelling", len(blocks))

    def _batch(self, blocks: list[tuple[Scan, np.ndarray]], rng: np.random.Generator | None = None) -> Any:
        return self.backbone.batch(
            [self.inputs.block(scan, rows, rng) for scan, rows in blocks], device=self.device
        )

    def _label(
        self, blocks: Iterable[tuple[Scan, np.ndarray]], digest: Digest
    ) -> Iterator[tuple[np.ndarray, Any]]:
        return self._run(blocks, self._batch, _BATCH_POINTS // self.block_points, digest)

    def _validation_blocks(self, examples: list[Example]) -> list[tuple[Example, np.ndarray]]:
        return [
            (examples[i], rows)
            for i, rows in validation_blocks(examples, self.block_points, _VALIDATION_BLOCKS)
        ]

    def _score(self, blocks: list[tuple[Example, np.ndarray]]) -> float:
        confusion = np.zeros((self.classes, self.classes), np.int64)
        results = self._label(
            ((example.scan, rows) for example, rows in blocks),
            lambda outputs: outputs[:, : self.classes].numpy().argmax(axis=1),
        )
        for (example, _), (rows, guesses) in zip(blocks, results, strict=True):
            core = core_of(rows, len(example.labels), VALIDATION_CORE)
            confusion += confusion_matrix(example.labels[core], guesses[: len(core)], self.classes)
        return mean_iou(confusion)
