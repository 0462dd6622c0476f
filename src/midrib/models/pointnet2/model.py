"""PointNet++ behind the model contract."""

import logging
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np
import torch
from torch import Tensor

from midrib.evaluation.metrics import confusion_matrix, mean_iou
from midrib.kernels.threads import thread_count, thread_map
from midrib.models.blocks import BlockSampler, core_of, covering_blocks, shuffled_by
from midrib.models.contract import Checkpoint, Example, History, Scan
from midrib.models.inputs import Inputs
from midrib.models.pointnet2.architecture import architecture
from midrib.models.pointnet2.batch import Batch, make_batch
from midrib.models.pointnet2.network import Network
from midrib.models.settings import PointNet2Settings, TrainingSettings
from midrib.models.trainer import best_device, torch_threads, train
from midrib.progress import track

log = logging.getLogger(__name__)

_BATCH_POINTS = 1 << 15  # when labelling
_BATCHES_PER_THREAD = 8
_VALIDATION_BLOCKS = 96
# Shares of a block. Labelling can take more, since it averages blocks that overlap.
_VALIDATION_CORE, _LABELLING_CORE = 0.6, 0.9


class PointNet2:
    def __init__(
        self,
        settings: PointNet2Settings,
        training: TrainingSettings,
        kinds: np.ndarray,
        classes: int,
        spacing: float,
        seed: int,
    ) -> None:
        self.training, self.classes, self.seed = training, classes, seed
        self.block_points = int(settings.block_points)
        self.reach = 2 * spacing * (self.block_points / np.pi) ** 0.5  # a block's width on a flat surface
        self.inputs = Inputs(kinds, spacing, training.colour_drop)
        self.device = best_device()
        shape = architecture(
            settings.grouping, float(settings.radius), int(settings.neighbours), float(settings.width)
        )
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            self.network = Network(shape, len(kinds), classes, settings.dropout).to(self.device)

    def fit(
        self,
        train_examples: list[Example],
        val_examples: list[Example],
        class_weights: np.ndarray,
        checkpoint: Checkpoint | None = None,
    ) -> History:
        log.info("Training PointNet++ on %s, with %d threads", self.device.type.upper(), thread_count())
        torch.set_num_threads(thread_count())
        self.inputs.fit([example.scan for example in train_examples])
        sampler = BlockSampler(train_examples, self.block_points)

        def draw_batch(rng: np.random.Generator) -> tuple[Batch, Tensor]:
            drawn = [sampler.draw(rng) for _ in range(self.training.batch_size)]
            labels = np.concatenate([example.labels[rows] for example, rows in drawn], dtype=np.int64)
            blocks = [self.inputs.block(example.scan, rows, rng) for example, rows in drawn]
            return self._batch(blocks), torch.from_numpy(labels).to(self.device)

        held_out = self._validation_blocks(val_examples)
        weights = torch.tensor(class_weights, dtype=torch.float32, device=self.device)
        return train(
            self.network,
            draw_batch,
            lambda: self._score(held_out),
            weights,
            self.training,
            self.seed,
            checkpoint,
        )

    def predict_proba(self, scan: Scan, wanted: np.ndarray, ids: np.ndarray) -> np.ndarray:
        """Average overlapping blocks, trusting each the more the nearer a point is to its centre."""
        totals = np.zeros((len(scan.points), self.classes), np.float32)
        cover = covering_blocks(scan.points, self.block_points, shuffled_by(ids), _LABELLING_CORE)
        blocks = [(scan, rows) for rows in cover if wanted[rows].any()]
        for rows, probabilities in track(self._run(blocks), "Labelling", len(blocks)):
            totals[rows] += probabilities * np.linspace(1, 0.05, len(rows), dtype=np.float32)[:, None] ** 2
        totals = totals[wanted]
        return _unsmoothed(totals / totals.sum(axis=1, keepdims=True), self.training.label_smoothing)

    def save(self) -> dict[str, np.ndarray]:
        weights = {name: tensor.cpu().numpy() for name, tensor in self.network.state_dict().items()}
        return weights | {"inputs.mean": self.inputs.mean, "inputs.deviation": self.inputs.deviation}

    def load(self, arrays: dict[str, np.ndarray]) -> None:
        self.inputs.mean, self.inputs.deviation = arrays["inputs.mean"], arrays["inputs.deviation"]
        self.network.load_state_dict({name: torch.tensor(arrays[name]) for name in self.network.state_dict()})

    def _batch(self, blocks: list[Scan]) -> Batch:
        return make_batch(blocks, self.network.architecture, self.device)

    def _run(self, blocks: Iterable[tuple[Scan, np.ndarray]]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield each block's rows and their class probabilities."""
        self.network.eval()
        waiting, size = iter(blocks), max(1, _BATCH_POINTS // self.block_points)
        batches = iter(lambda: list(islice(waiting, size)), [])
        while several := list(islice(batches, _BATCHES_PER_THREAD * thread_count())):
            with torch_threads(1):  # A batch for each thread is faster than all threads on each batch.
                results = thread_map(self._probabilities, several)
            yield from chain.from_iterable(results)

    def _probabilities(self, blocks: list[tuple[Scan, np.ndarray]]) -> list[tuple[np.ndarray, np.ndarray]]:
        with torch.inference_mode():
            logits = self.network(self._batch([self.inputs.block(scan, rows) for scan, rows in blocks]))
            parts = logits.softmax(dim=1).cpu().split([len(rows) for _, rows in blocks])
        return [(rows, part.numpy()) for (_, rows), part in zip(blocks, parts, strict=True)]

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
        results = self._run((example.scan, rows) for example, rows in blocks)
        for (example, _), (rows, probabilities) in zip(blocks, results, strict=True):
            core = core_of(rows, len(example.labels), _VALIDATION_CORE)
            confusion += confusion_matrix(
                example.labels[core], probabilities[: len(core)].argmax(axis=1), self.classes
            )
        return mean_iou(confusion)


def _unsmoothed(probabilities: np.ndarray, smoothing: float) -> np.ndarray:
    """Take away the share that label smoothing taught the network to spread over all classes."""
    excess = np.maximum(probabilities - smoothing / probabilities.shape[1], 0)
    return excess / excess.sum(axis=1, keepdims=True)
