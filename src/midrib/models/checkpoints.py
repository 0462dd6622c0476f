"""The state of a training run, saved so that it can go on after a kill."""

import json
from dataclasses import dataclass, field

from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.optim import Optimizer

from midrib.files import atomic
from midrib.models.contract import Checkpoint, History


@dataclass
class Progress:
    step: int = 0
    losses: list[float] = field(default_factory=list)  # since the last validation
    history: History = field(default_factory=list)
    best: dict[str, Tensor] = field(default_factory=dict)
    seconds: float = 0  # in all attempts


def save_checkpoint(
    checkpoint: Checkpoint, network: nn.Module, optimisers: list[Optimizer], progress: Progress
) -> None:
    names: dict[Tensor, str] = {weight: name for name, weight in network.named_parameters()}
    groups = {"network": network.state_dict(), "best": progress.best}
    for optimiser in optimisers:
        groups |= {names[weight]: moments for weight, moments in optimiser.state.items()}
    tensors = {f"{group}/{name}": tensor for group, named in groups.items() for name, tensor in named.items()}
    numbers = json.dumps([progress.step, progress.losses, progress.history])
    metadata = {"stamp": checkpoint.stamp, "progress": numbers, "seconds": str(progress.seconds)}
    with atomic(checkpoint.path) as draft:
        draft.write_bytes(save(tensors, metadata))


def restore_checkpoint(checkpoint: Checkpoint, network: nn.Module, optimisers: list[Optimizer]) -> Progress:
    """Load the checkpoint if it is whole and belongs to this run; otherwise start afresh."""
    if not (metadata := checkpoint.metadata()):
        return Progress()

    groups: dict[str, dict[str, Tensor]] = {"best": {}}
    for key, tensor in load_file(checkpoint.path).items():
        group, name = key.split("/")
        groups.setdefault(group, {})[name] = tensor.clone()
    network.load_state_dict(groups.pop("network"))
    step, losses, history = json.loads(metadata["progress"])
    progress = Progress(step, losses, history, groups.pop("best"), float(metadata["seconds"]))
    moments = {weight: groups[name] for name, weight in network.named_parameters() if name in groups}
    for optimiser in optimisers:
        weights = enumerate(optimiser.param_groups[0]["params"])
        state = {index: moments[weight] for index, weight in weights if weight in moments}
        optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    return progress
