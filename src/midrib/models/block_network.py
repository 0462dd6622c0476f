"""What all networks do alike: learn from blocks of a cloud, and label a cloud block by block."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from midrib.kernels.threads import thread_count, thread_map
from midrib.models.contract import Checkpoint, Example, History, Task
from midrib.models.devices import best_device, has_fast_bfloat16, torch_threads
from midrib.models.inputs import Inputs
from midrib.models.settings import TrainingSettings
from midrib.models.shared_layers import mix_precision
from midrib.models.trainer import DrawLoss, class_loss, train

log = logging.getLogger(__name__)

_BATCHES_PER_THREAD = 8

Digest = Callable[[Tensor], Any]  # what is kept of a block's outputs


def probabilities_in(logits: Tensor) -> np.ndarray:
    return logits.softmax(dim=1).numpy()


class Probe(NamedTuple):
    """A block, with the network's answer as a function of its point features."""

    features: Tensor  # (..., columns) standardised, so that 0 is the training mean
    probabilities: Callable[[Tensor], Tensor]
    labels: np.ndarray  # of the rows of that answer


class BlockNetwork(ABC):
    title: str
    needs_validation = True
    uses_gpu = True
    keeps_last = False  # the last weights, rather than those that validate best

    def __init__(
        self,
        build: Callable[[], nn.Module],
        inputs: Inputs,
        training: TrainingSettings,
        task: Task,
    ) -> None:
        self.inputs, self.training, self.classes, self.seed = inputs, training, task.classes, task.seed
        self.device = best_device() if self.uses_gpu else torch.device("cpu")
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(task.seed)
            self.network = build().to(self.device)

    @abstractmethod
    def probes(self, examples: list[Example], count: int) -> Iterator[Probe]:
        """Yield blocks of all classes, the same ones each time."""

    def save(self) -> dict[str, np.ndarray]:
        weights = {name: tensor.cpu().numpy() for name, tensor in self.network.state_dict().items()}
        return weights | {"inputs.mean": self.inputs.mean, "inputs.deviation": self.inputs.deviation}

    def load(self, arrays: dict[str, np.ndarray]) -> None:
        self.inputs.mean = arrays["inputs.mean"].astype("f4").reshape(self.inputs.mean.shape)
        self.inputs.deviation = arrays["inputs.deviation"].astype("f4").reshape(self.inputs.deviation.shape)
        self.network.load_state_dict({name: torch.tensor(arrays[name]) for name in self.network.state_dict()})

    def _train(
        self, draw_losses: list[DrawLoss], validate: Callable[[], float], checkpoint: Checkpoint | None
    ) -> History:
        log.info("Training %s on %s, with %d threads", self.title, self.device.type.upper(), thread_count())
        if self.training.mixed_precision and has_fast_bfloat16(self.device):
            mix_precision(self.network)
        with torch_threads(max(1, thread_count() // len(draw_losses))):
            return train(
                self.network, draw_losses, validate, self.training, self.seed, checkpoint, self.keeps_last
            )

    def _class_loss(self, logits: Tensor, labels: np.ndarray, class_weights: np.ndarray) -> Tensor:
        targets = torch.from_numpy(labels.astype(np.int64)).to(self.device)
        return class_loss(logits, targets, logits.new_tensor(class_weights), self.training.label_smoothing)

    def _run(
        self,
        blocks: Iterable[tuple[Any, np.ndarray]],
        batch_of: Callable[[list[Any]], Any],
        batch_size: int,
        digest: Digest = probabilities_in,
    ) -> Iterator[tuple[np.ndarray, Any]]:
        """Yield the rows of each block, which is a cloud and rows in it, and a digest of their outputs."""

        def run_batch(group: list[tuple[Any, np.ndarray]]) -> list[tuple[np.ndarray, Any]]:
            with torch.inference_mode():
                parts = self.network(batch_of(group)).cpu().split([len(rows) for _, rows in group])
                return [(rows, digest(part)) for (_, rows), part in zip(group, parts, strict=True)]

        self.network.eval()
        waiting = iter(blocks)
        batches = iter(lambda: list(islice(waiting, max(1, batch_size))), [])
        while several := list(islice(batches, _BATCHES_PER_THREAD * thread_count())):
            with torch_threads(1):  # A batch for each thread is faster than all threads on each batch.
                results = thread_map(run_batch, several)
            yield from chain.from_iterable(results)

    def _blended(self, results: Iterable[tuple[np.ndarray, np.ndarray]], count: int) -> np.ndarray:
        """Average overlapping blocks, trusting each the more the nearer a row is to its centre.

        The share that label smoothing spread over all classes is taken off. Rows in no block are 0.
        """
        totals = np.zeros((count, self.classes), np.float32)
        for rows, probabilities in results:
            totals[rows] += probabilities * np.linspace(1, 0.05, len(rows), dtype=np.float32)[:, None] ** 2
        totals -= totals.sum(axis=1, keepdims=True) * (self.training.label_smoothing / self.classes)
        totals.clip(0, out=totals)
        return totals / totals.sum(axis=1, keepdims=True).clip(1e-30)
