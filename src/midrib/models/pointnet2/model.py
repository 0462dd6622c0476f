"""PointNet++ behind the model contract."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from midrib.evaluation.metrics import confusion_matrix, mean_iou
from midrib.models.block_network import BlockNetwork
from midrib.models.blocks import BlockSampler, core_of, covering_blocks, shuffled_by
from midrib.models.contract import Checkpoint, Example, History, Scan, Task
from midrib.models.inputs import Inputs
from midrib.models.pointnet2.architecture import architecture
from midrib.models.pointnet2.batch import Batch, make_batch
from midrib.models.pointnet2.network import Network
from midrib.models.settings import PointNet2Settings, TrainingSettings
from midrib.progress import track

_BATCH_POINTS = 1 << 15  # when labelling
_VALIDATION_BLOCKS = 96
# Shares of a block. Labelling can take more, since it averages blocks that overlap.
_VALIDATION_CORE, _LABELLING_CORE = 0.6, 0.9


class PointNet2(BlockNetwork):
    title = "PointNet++"

    def __init__(self, settings: PointNet2Settings, training: TrainingSettings, task: Task) -> None:
        self.block_points = int(settings.block_points)
        self.reach = (
            2 * task.spacing * (self.block_points / np.pi) ** 0.5
        )  # a block's width on a flat surface
        self.shape = architecture(
            settings.grouping, float(settings.radius), int(settings.neighbours), float(settings.width)
        )
        super().__init__(
            lambda: Network(self.shape, len(task.kinds), task.classes, settings.dropout),
            Inputs(task.kinds, task.spacing, training.colour_drop),
            training,
            task.classes,
            task.seed,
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

        def draw_batch(rng: np.random.Generator) -> tuple[Batch, np.ndarray]:
            drawn = [sampler.draw(rng) for _ in range(self.training.batch_size)]
            blocks = [(train_examples[index].scan, rows) for index, rows in drawn]
            labels = [train_examples[index].labels[rows] for index, rows in drawn]
            return self._batch(blocks, rng), np.concatenate(labels)

        held_out = self._validation_blocks(val_examples)
        return self._train(draw_batch, lambda: self._score(held_out), class_weights, checkpoint)

    def predict_proba(self, scan: Scan, wanted: np.ndarray, ids: np.ndarray) -> np.ndarray:
        cover = covering_blocks(scan.points, self.block_points, shuffled_by(ids), _LABELLING_CORE)
        blocks = [(scan, rows) for rows in cover if wanted[rows].any()]
        return self._blended(track(self._label(blocks), "Labelling", len(blocks)), len(wanted))[wanted]

    def _batch(self, blocks: list[tuple[Scan, np.ndarray]], rng: np.random.Generator | None = None) -> Batch:
        return make_batch(
            [self.inputs.block(scan, rows, rng) for scan, rows in blocks], self.shape, self.device
        )

    def _label(self, blocks: Iterable[tuple[Scan, np.ndarray]]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        return self._run(blocks, self._batch, _BATCH_POINTS // self.block_points)

    def _validation_blocks(self, examples: list[Example]) -> list[tuple[Example, np.ndarray]]:
        """Return a fixed set of blocks, small enough to score often."""
        share = -(-_VALIDATION_BLOCKS // len(examples))
        blocks = []
        for example in examples:
            order = np.random.default_rng(0).permutation(len(example.labels))
            centres = order[example.labels[order] >= 0]
            cover = covering_blocks(example.scan.points, self.block_points, centres, _VALIDATION_CORE)
            blocks += [(example, rows) for rows in islice(cover, share)]
        return blocks

    def _score(self, blocks: list[tuple[Example, np.ndarray]]) -> float:
        confusion = np.zeros((self.classes, self.classes), np.int64)
        results = self._label((example.scan, rows) for example, rows in blocks)
        for (example, _), (rows, probabilities) in zip(blocks, results, strict=True):
            core = core_of(rows, len(example.labels), _VALIDATION_CORE)
            confusion += confusion_matrix(
                example.labels[core], probabilities[: len(core)].argmax(axis=1), self.classes
            )
        return mean_iou(confusion)
