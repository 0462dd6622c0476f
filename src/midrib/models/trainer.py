"""The training loop that all networks share."""

import logging
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from midrib.errors import MidribError
from midrib.models.checkpoints import Progress, restore_checkpoint, save_checkpoint
from midrib.models.contract import Checkpoint, History
from midrib.models.settings import TrainingSettings

log = logging.getLogger(__name__)

_VALIDATIONS = 8
_WARM_UP_SHARE = 0.03
_MAX_GRADIENT_NORM = 10.0
_REPORT_SECONDS = 10


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


@contextmanager
def torch_threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def train(
    network: nn.Module,
    draw_batch: Callable[[np.random.Generator], tuple[Any, Tensor]],
    validate: Callable[[], float],
    class_weights: Tensor,
    settings: TrainingSettings,
    seed: int,
    checkpoint: Checkpoint | None,
) -> History:
    """Leave the network with the weights that had the best validation mIoU.

    Each step draws its randomness from the seed and its own number, so a resumed run repeats an unbroken one.
    """
    steps = int(settings.steps)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=settings.weight_decay, fused=True)
    progress = restore_checkpoint(checkpoint, network, optimiser) if checkpoint else Progress()
    if progress.step:
        log.info("Resuming after step %d", progress.step)
    validations = {math.ceil(steps * (i + 1) / _VALIDATIONS) for i in range(_VALIDATIONS)}
    first_step, started = progress.step, time.monotonic()
    reported = started

    while progress.step < steps:
        rng = np.random.default_rng([seed, progress.step])
        torch.manual_seed(rng.integers(2**63))
        rate = optimiser.param_groups[0]["lr"] = float(settings.learning_rate) * _schedule(
            progress.step, steps
        )
        inputs, labels = draw_batch(rng)
        loss = _loss(network.train()(inputs), labels, class_weights, settings.label_smoothing)
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), _MAX_GRADIENT_NORM, foreach=True)
        optimiser.step()
        progress.step += 1
        progress.losses.append(loss.item())
        if not math.isfinite(progress.losses[-1]):
            raise MidribError(f"training diverged at step {progress.step}; lower training.learning_rate")

        line = f"step {progress.step}/{steps}  loss {np.mean(progress.losses[-50:]):.3f}"
        if progress.step in validations:
            _record(progress, network, rate, validate())
            line += f"  val mIoU {100 * progress.history[-1]['val_miou']:.1f}"
        if progress.step in validations or time.monotonic() - reported > _REPORT_SECONDS:
            if checkpoint:
                save_checkpoint(checkpoint, network, optimiser, progress)
            reported = time.monotonic()
            left = (reported - started) / (progress.step - first_step) * (steps - progress.step)
            log.info("%s  (%d:%02d left)", line, *divmod(left, 60))

    network.load_state_dict(progress.best)
    return progress.history


def _schedule(step: int, steps: int) -> float:
    warm_up = min(1.0, (step + 1) / (_WARM_UP_SHARE * steps))
    return warm_up * (1 + math.cos(math.pi * step / steps)) / 2


def _loss(logits: Tensor, labels: Tensor, class_weights: Tensor, smoothing: float) -> Tensor:
    """Weight each point by its true class. Torch's own weights would also tilt the smoothing to rare ones."""
    losses = functional.cross_entropy(
        logits, labels, ignore_index=-1, reduction="none", label_smoothing=smoothing
    )
    weights = class_weights[labels] * (labels >= 0)
    return (losses * weights).sum() / weights.sum().clamp(min=1e-9)


def _record(progress: Progress, network: nn.Module, rate: float, score: float) -> None:
    if all(score >= row["val_miou"] for row in progress.history):
        progress.best = {name: tensor.clone() for name, tensor in network.state_dict().items()}
    loss = float(np.mean(progress.losses))
    progress.history.append({"step": progress.step, "learning_rate": rate, "loss": loss, "val_miou": score})
    progress.losses = []
