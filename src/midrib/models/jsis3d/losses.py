"""The loss that draws an object's embeddings together, and drives those of different objects apart."""

import numpy as np
import torch
from torch import Tensor

_PULL_MARGIN, _PUSH_MARGIN = 0.5, 3.0
_REGULARISING_WEIGHT = 0.001


def embedding_loss(embeddings: Tensor, instances: list[np.ndarray]) -> Tensor:
    """Return the mean loss of the blocks. `instances` has each block's ids, -1 where they are not known."""
    blocks = embeddings.split([len(ids) for ids in instances])
    return torch.stack(
        [loss for losses in map(block_losses, blocks, instances) for loss in losses]
    ).sum() / len(blocks)


def block_losses(embeddings: Tensor, instances: np.ndarray) -> tuple[Tensor, Tensor, Tensor]:
    """Return the pull, the push and the weighted regularising loss."""
    ids = np.unique(instances[instances >= 0])
    members = torch.from_numpy(ids[:, None] == instances).to(embeddings)
    means = members @ embeddings / members.sum(dim=1, keepdim=True)

    strays = ((embeddings - members.T @ means).norm(dim=1) - _PULL_MARGIN).relu().square()
    pull = strays @ members.sum(dim=0) / members.sum().clamp(min=1)
    first, second = np.triu_indices(len(ids), 1)
    push = (_PUSH_MARGIN - (means[first] - means[second]).norm(dim=1)).relu().square().sum() / max(
        1, len(first)
    )
    return pull, push, _REGULARISING_WEIGHT * means.norm(dim=1).sum() / max(1, len(ids))
