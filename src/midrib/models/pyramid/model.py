"""A committee of pyramid networks and an entangled forest, behind the model contract."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from midrib.evaluation.calibration import best_temperature
from midrib.evaluation.metrics import confusion_matrix, mean_iou
from midrib.kernels.threads import thread_count, thread_map
from midrib.models.block_network import BlockNetwork, Probe
from midrib.models.blocks import BlockSampler, boxes_with_margins, validation_blocks
from midrib.models.contract import Checkpoint, Example, History, Scan, Task
from midrib.models.devices import torch_threads
from midrib.models.forest.model import EntangledForest
from midrib.models.pyramid.batch import PyramidInputs, joined_floors
from midrib.models.pyramid.network import Floor, Network
from midrib.models.settings import PyramidSettings, TrainingSettings
from midrib.models.table import MODELS
from midrib.models.trainer import Loss
from midrib.progress import track

_BOX_POINTS = 80_000  # The tensors of larger boxes would each be fresh pages.
_BOXES_PER_THREAD = 16
_MARGINS_IN_SPACINGS = 12, 20  # without a forest, and on the dense scans that can afford one
_VALIDATION_BLOCKS, _VALIDATION_POINTS = 12, 8192
_HEIGHT_WEIGHT = 0.1  # in choosing a block's points, so that a tree keeps its ground
_MOST_THINNING = 0.25  # of a block's points, in half of the blocks
_FOREST_WEIGHT = 1.5  # against all the networks together
_LEAST_PROBABILITY = 0.01  # so that neither the forest nor the networks have a veto


class Pyramid(BlockNetwork):
    title = "pyramid networks"
    uses_gpu = MODELS["pyramid"].uses_gpu
    keeps_last = True  # a small validation set would often pick a lucky early state
    inputs: PyramidInputs
    network: nn.ModuleList

    def __init__(self, settings: PyramidSettings, training: TrainingSettings, task: Task) -> None:
        self.block_points, self.views = int(settings.block_points), int(settings.views)
        self.forest = EntangledForest(settings.own_forest, training, task) if settings.own_forest else None
        self.margin, self.temperature = _MARGINS_IN_SPACINGS[bool(self.forest)] * task.spacing, 1.0
        self.reach = self.forest.reach if self.forest else self.margin
        inputs = PyramidInputs(settings, task, training.colour_drop)
        shape = inputs.feature_counts, task.classes, float(settings.width), "columns" in settings.geometry

        def build() -> nn.ModuleList:
            return nn.ModuleList(Network(*shape) for _ in range(int(settings.members)))

        super().__init__(build, inputs, training, task)

    def fit(
        self,
        train_examples: list[Example],
        val_examples: list[Example],
        class_weights: np.ndarray,
        checkpoint: Checkpoint | None = None,
    ) -> History:
        self.inputs.fit([example.scan for example in train_examples])
        if self.forest:
            self.forest.fit(train_examples, [], class_weights)
        sampler = BlockSampler(list(map(_flattened, train_examples)), self.block_points)

        def draw_loss(member: nn.Module, rng: np.random.Generator) -> Loss:
            blocks, labels = [], []
            for _ in range(self.training.batch_size):
                share = 1 - _MOST_THINNING * max(0, rng.uniform(-1, 1))
                index, rows = sampler.draw(rng, share)
                rows, floors = self.inputs.for_training(train_examples[index].scan, rows, rng)
                blocks.append(floors)
                labels.append(train_examples[index].labels[rows])
            batch, truth = joined_floors(blocks), np.concatenate(labels)

            def loss() -> Tensor:
                logits = member(batch, rng)
                # The root, because the sampler and the overlap both favour rare classes too.
                return self._class_loss(logits, truth, np.sqrt(class_weights)) + overlap_loss(logits, truth)

            return loss

        truth, scores = self._validation(val_examples)

        def validate() -> float:
            return mean_iou(confusion_matrix(truth, scores().argmax(axis=1), self.classes))

        history = self._train([partial(draw_loss, member) for member in self.network], validate, checkpoint)
        self.temperature = best_temperature(scores(), truth)
        return history

    def predict_proba(self, scan: Scan, wanted: np.ndarray, ids: np.ndarray) -> np.ndarray:
        boxes = list(boxes_with_margins(scan.points, wanted, _BOX_POINTS, self.margin))
        scores, groups = self._forest_scores(scan), _in_groups(boxes, _BOXES_PER_THREAD * thread_count())
        for some in track(groups, "Labelling", len(groups)):
            results = self._network_scores([(scan, rows) for rows, _ in some], self.views)
            for (rows, is_inside), of_networks in zip(some, results, strict=True):
                scores[rows[is_inside]] += of_networks[is_inside]
        return torch.from_numpy(scores[wanted].T / self.temperature).softmax(dim=0).numpy().T

    def probes(self, examples: list[Example], count: int) -> Iterator[Probe]:
        """The forest has no gradient, and neither have the patches."""
        sampler = BlockSampler(list(map(_flattened, examples)), self.block_points)
        rng = np.random.default_rng(0)
        for index, rows in (sampler.draw(rng) for _ in range(count)):
            order, floors = self.inputs.for_labelling(examples[index].scan, rows, 0)
            features = torch.from_numpy(floors[0].features[:, self.inputs.own_columns])
            yield Probe(features, partial(self._probabilities, floors), examples[index].labels[rows[order]])

    def save(self) -> dict[str, np.ndarray]:
        trees = self.forest.save() if self.forest else {}
        return super().save() | trees | {"temperature": np.array([self.temperature])}

    def load(self, arrays: dict[str, np.ndarray]) -> None:
        super().load(arrays)
        self.temperature = arrays["temperature"].item()
        if self.forest:
            self.forest.load(arrays)

    def _probabilities(self, floors: list[Floor], features: Tensor) -> Tensor:
        first = torch.tensor(floors[0].features)
        first[:, self.inputs.own_columns] = features
        return torch.stack(
            [member(floors, first=first).softmax(dim=1) for member in self.network.eval()]
        ).mean(dim=0)

    def _validation(self, examples: list[Example]) -> tuple[np.ndarray, Callable[[], np.ndarray]]:
        """Return the labels of some fixed blocks, and a function that gives their scores as they are now."""
        chosen = validation_blocks(list(map(_flattened, examples)), _VALIDATION_POINTS, _VALIDATION_BLOCKS)
        by_example = {index: self._forest_scores(examples[index].scan) for index in dict(chosen)}
        of_forest = np.concatenate([by_example[index][rows] for index, rows in chosen])
        truth = np.concatenate([examples[index].labels[rows] for index, rows in chosen])
        blocks = [(examples[index].scan, rows) for index, rows in chosen]
        return truth, lambda: of_forest + np.concatenate(self._network_scores(blocks, 1))

    def _forest_scores(self, scan: Scan) -> np.ndarray:
        if not self.forest:
            return np.zeros((len(scan.points), self.classes), np.float32)
        return _FOREST_WEIGHT * _scores(self.forest.label(scan, np.s_[:]))

    def _network_scores(self, blocks: list[tuple[Scan, np.ndarray]], views: int) -> list[np.ndarray]:
        """Average the members, which share out the views, for the rows of each block."""
        members = list(self.network.eval().children())
        turns = range(max(views, len(members)))

        @torch.inference_mode()
        def run(task: tuple[Scan, np.ndarray, int]) -> np.ndarray:
            scan, rows, view = task
            order, floors = self.inputs.for_labelling(scan, rows, view)
            logits = [members[turn % len(members)](floors) for turn in turns[view::views]]
            total = np.empty((len(rows), self.classes), np.float32)
            total[order] = torch.stack([each.T for each in logits]).softmax(dim=1).sum(dim=0).numpy().T
            return total

        with torch_threads(1):
            totals = thread_map(run, [(*block, view) for block in blocks for view in range(views)])
        return [_scores(np.sum(of_block, axis=0) / len(turns)) for of_block in _in_groups(totals, views)]


def overlap_loss(logits: Tensor, labels: np.ndarray) -> Tensor:
    """Return one less the mean soft IoU of the classes that are present."""
    known = labels >= 0
    shares = logits.T.contiguous().softmax(dim=0) * torch.from_numpy(known)
    truth = torch.from_numpy(np.arange(logits.shape[1])[:, None] == labels).to(shares)
    shared, sizes = (shares * truth).sum(dim=1), truth.sum(dim=1)
    return 1 - (shared / (shares.sum(dim=1) + sizes - shared + 1))[sizes > 0].mean()


def _scores(probabilities: np.ndarray) -> np.ndarray:
    return np.log(probabilities + _LEAST_PROBABILITY, dtype=np.float32)


def _flattened(example: Example) -> Example:
    points = example.scan.points * np.array([1, 1, _HEIGHT_WEIGHT], np.float32)
    return example._replace(scan=example.scan._replace(points=points))


def _in_groups(items: list[Any], size: int) -> list[list[Any]]:
    return [items[start : start + size] for start in range(0, len(items), size)]
