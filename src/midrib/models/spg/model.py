"""Superpoint Graph behind the model contract."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

import numpy as np
import torch
from torch import Tensor

from midrib.evaluation.metrics import confusion_matrix, mean_iou
from midrib.models.block_network import BlockNetwork, Probe
from midrib.models.blocks import BlockSampler, covering_blocks, shuffled_by
from midrib.models.contract import Checkpoint, Example, History, Scan, Task
from midrib.models.inputs import Inputs
from midrib.models.settings import SpgSettings, TrainingSettings
from midrib.models.spg.batch import SUMMARIES, Batcher, Superpoints
from midrib.models.spg.network import Batch, Committee, Network
from midrib.models.trainer import Loss
from midrib.partition.regions import label_histograms
from midrib.progress import track

_LABELLING_PARTS, _LABELLING_CORE = 2048, 0.8
_LABELS_PER_PART = 8
_SIZE_EXPONENT = 0.5  # a part's share of the loss grows with its points, but so that small objects count too
_REACH_IN_SPACINGS = 128  # a square of the partition


class SuperpointGraph(BlockNetwork):
    title = "Superpoint Graph"

    def __init__(self, settings: SpgSettings, training: TrainingSettings, task: Task) -> None:
        self.block_parts, self.reach = int(settings.block_parts), _REACH_IN_SPACINGS * task.spacing
        self.views, self.members = int(settings.views), int(settings.members)
        inputs = Inputs(task.kinds, task.spacing, training.colour_drop)
        self.batcher = Batcher(inputs, task.edge_kinds, int(settings.part_points))
        sizes = 3 + len(task.kinds), SUMMARIES, len(task.edge_kinds), task.classes

        def build() -> Committee:
            return Committee([Network(settings, *sizes) for _ in range(self.members)])

        super().__init__(build, inputs, training, task)

    def fit(
        self,
        train_examples: list[Example],
        val_examples: list[Example],
        class_weights: np.ndarray,
        checkpoint: Checkpoint | None = None,
    ) -> History:
        clouds, held_out = _superpoints(train_examples), _superpoints(val_examples)
        self.inputs.fit([cloud.scan for cloud in clouds])
        self.batcher.fit([cloud.graph for cloud in clouds])
        sampler = BlockSampler(list(map(self._by_part, clouds, train_examples)), self.block_parts)

        def draw_loss(rng: np.random.Generator) -> Loss:
            """Each label is that of a random point, so a mixed part learns its mixture."""
            blocks, picks, labels, start = [], [], [], 0
            for index, parts in (sampler.draw(rng) for _ in range(self.training.batch_size)):
                cloud = clouds[index]
                shares = cloud.sizes[parts] ** _SIZE_EXPONENT
                picked = rng.choice(len(parts), _LABELS_PER_PART * len(parts), p=shares / shares.sum())
                blocks.append((cloud, parts))
                picks.append(start + picked)
                rows = cloud.sample(parts[picked], 1, rng.integers(cloud.sizes[parts[picked]]))
                labels.append(train_examples[index].labels[rows[:, 0]])
                start += len(parts)
            batch = self.batcher.batch(blocks, self.device, np.concatenate(picks), rng)
            truth = np.concatenate(labels * self.members)
            return lambda: self._class_loss(self.network(batch), truth, class_weights)

        def validate() -> float:
            confusion = np.zeros((self.classes, self.classes), np.int64)
            for cloud, (_, labels, _) in zip(held_out, val_examples, strict=True):
                guesses = self._label(cloud, labels >= 0, 1).argmax(axis=1)
                confusion += confusion_matrix(labels, guesses[cloud.graph.parts], self.classes)
            return mean_iou(confusion)

        return self._train([draw_loss], validate, checkpoint)

    def predict_proba(self, scan: Scan, wanted: np.ndarray, ids: np.ndarray) -> np.ndarray:
        cloud = Superpoints(scan, shuffled_by(ids))
        return self._label(cloud, wanted, self.views)[cloud.graph.parts[wanted]]

    def probes(self, examples: list[Example], count: int) -> Iterator[Probe]:
        clouds, rng = _superpoints(examples), np.random.default_rng(0)
        sampler = BlockSampler(list(map(self._by_part, clouds, examples)), self.block_parts)
        for index, parts in (sampler.draw(rng) for _ in range(count)):
            batch = self.batcher.batch([(clouds[index], parts)], self.device)
            labels = sampler.examples[index].labels[parts]
            yield Probe(batch.points[..., 3:], partial(self._probabilities, batch), labels)

    def save(self) -> dict[str, np.ndarray]:
        return super().save() | {"edges.scale": self.batcher.edge_scale}

    def load(self, arrays: dict[str, np.ndarray]) -> None:
        super().load(arrays)
        self.batcher.edge_scale = arrays["edges.scale"].astype("f4").reshape(self.batcher.edge_scale.shape)

    def _probabilities(self, batch: Batch, features: Tensor) -> Tensor:
        points = torch.cat([batch.points[..., :3], features], dim=2)
        return self.network.eval()(batch._replace(points=points)).softmax(dim=1)

    def _by_part(self, cloud: Superpoints, example: Example) -> Example:
        """Return the parts as points with their commonest labels, to draw blocks of them."""
        counts = label_histograms(cloud.graph.parts, example.labels, self.classes)
        return Example(Scan(cloud.centroids, counts), np.where(counts.any(axis=1), counts.argmax(axis=1), -1))

    def _label(self, cloud: Superpoints, wanted: np.ndarray, views: int) -> np.ndarray:
        """Return the probabilities of at least those parts that have a wanted point."""
        is_wanted = np.bincount(cloud.graph.parts[wanted], minlength=len(cloud.sizes)) > 0
        cover = covering_blocks(cloud.centroids, _LABELLING_PARTS, cloud.shuffled, _LABELLING_CORE)
        blocks = [(cloud, parts) for parts in cover if is_wanted[parts].any()]
        batchers = [partial(self.batcher.batch, device=self.device, view=view) for view in range(views)]
        results = chain.from_iterable(self._run(blocks, batch_of, 1) for batch_of in batchers)
        return self._blended(track(results, "Labelling", views * len(blocks)), len(is_wanted))


def _superpoints(examples: list[Example]) -> list[Superpoints]:
    return [Superpoints(scan, shuffled_by(np.arange(len(labels)))) for scan, labels, _ in examples]
