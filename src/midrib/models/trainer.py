"""The training loop that all networks share."""

import logging
import math
import time
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim import AdamW, Optimizer

from midrib.errors import MidribError
from midrib.kernels.threads import thread_map
from midrib.models.ahead import one_ahead
from midrib.models.checkpoints import Progress, restore_checkpoint, save_checkpoint
from midrib.models.contract import Checkpoint, History
from midrib.models.devices import is_accelerator
from midrib.models.muon import Muon, suits_muon
from midrib.models.settings import TrainingSettings

log = logging.getLogger(__name__)

_VALIDATIONS = 8
_WARM_UP_SHARE = 0.03
_MAX_GRADIENT_NORM = 10.0
_MUON_RATE_FACTOR = 5
_REPORT_SECONDS = 10

Loss = Callable[[], Tensor]
DrawLoss = Callable[[np.random.Generator], Loss]  # prepares a random batch, and must not touch the network


def train(
    network: nn.Module,
    draw_losses: list[DrawLoss],
    validate: Callable[[], float],
    settings: TrainingSettings,
    seed: int,
    checkpoint: Checkpoint | None,
    keep_last: bool,
) -> History:
    """Leave the network with the weights that had the best validation mIoU, or with the last ones.

    Each step draws its randomness from the seed and its own number, so a resumed run repeats an unbroken one.
    Several losses are worked out side by side, and must share no weights.
    """
    steps = int(settings.steps)
    optimisers = _optimisers(network, settings)
    progress = restore_checkpoint(checkpoint, network, optimisers) if checkpoint else Progress()
    if progress.step:
        log.info("Resuming after step %d", progress.step)
    validations = {math.ceil(steps * (i + 1) / _VALIDATIONS) for i in range(_VALIDATIONS)}
    first_step, started = progress.step, time.monotonic()
    reported = started

    def draw(step: int) -> tuple[int, list[Loss]]:
        rng = np.random.default_rng([seed, step])
        torch_seed, rngs = int(rng.integers(2**63)), [rng, *rng.spawn(len(draw_losses) - 1)]
        return torch_seed, thread_map(lambda index: draw_losses[index](rngs[index]), range(len(rngs)))

    prepare = one_ahead if is_accelerator(next(network.parameters()).device) else map
    for torch_seed, drawn in prepare(draw, range(first_step, steps)):
        torch.manual_seed(torch_seed)
        share = _schedule(progress.step, steps)
        network.train().zero_grad()
        losses = thread_map(_with_gradients, drawn)
        nn.utils.clip_grad_norm_(network.parameters(), _MAX_GRADIENT_NORM, foreach=True)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = optimiser.defaults["lr"] * share
            optimiser.step()
        progress.step += 1
        progress.losses.append(float(np.mean(losses)))
        if not math.isfinite(progress.losses[-1]):
            raise MidribError(f"training diverged at step {progress.step}; lower training.learning_rate")

        line = f"step {progress.step}/{steps}  loss {np.mean(progress.losses[-50:]):.3f}"
        if progress.step in validations:
            _record(progress, network, float(settings.learning_rate) * share, validate())
            line += f"  val mIoU {100 * progress.history[-1]['val_miou']:.1f}"
        if progress.step in validations or time.monotonic() - reported > _REPORT_SECONDS:
            progress.seconds += time.monotonic() - reported
            reported = time.monotonic()
            if checkpoint:
                save_checkpoint(checkpoint, network, optimisers, progress)
            left = (reported - started) / (progress.step - first_step) * (steps - progress.step)
            log.info("%s  (%d:%02d left)", line, *divmod(left, 60))

    if not keep_last:
        network.load_state_dict(progress.best)
    return progress.history


def _optimisers(network: nn.Module, settings: TrainingSettings) -> list[Optimizer]:
    rate, decay, weights = float(settings.learning_rate), settings.weight_decay, [*network.parameters()]
    if settings.optimiser == "adamw":
        return [AdamW(weights, rate, weight_decay=decay, fused=True)]
    return [
        AdamW([each for each in weights if not suits_muon(each)], rate, weight_decay=decay, fused=True),
        Muon([each for each in weights if suits_muon(each)], _MUON_RATE_FACTOR * rate, decay),
    ]


def _with_gradients(compute: Loss) -> float:
    loss = compute()
    loss.backward()
    return loss.item()


def _schedule(step: int, steps: int) -> float:
    warm_up = min(1.0, (step + 1) / (_WARM_UP_SHARE * steps))
    return warm_up * (1 + math.cos(math.pi * step / steps)) / 2


def class_loss(logits: Tensor, labels: Tensor, class_weights: Tensor, smoothing: float) -> Tensor:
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
