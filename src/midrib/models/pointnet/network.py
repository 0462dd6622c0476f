"""The PointNet segmentation network, as JSIS3D has it."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from midrib.models.contract import Scan
from midrib.models.shared_layers import SharedLayers, gather

_LOCAL, _POOLED, _HEAD, _TRANSFORM = (64, 64), (64, 128, 1024), (512, 256, 128), (512, 256)
_ORTHOGONALITY_WEIGHT = 0.001


class Batch(NamedTuple):
    """A short block is filled up with its own points again, which changes no maximum."""

    places: Tensor  # (blocks, points, 3)
    features: Tensor  # (blocks, points, columns)
    is_real: Tensor  # (blocks, points)
    positions: Tensor  # (real points, 3) in metres


def make_batch(blocks: list[Scan], unit: float, device: torch.device) -> Batch:
    """Give positions in multiples of `unit`."""
    sizes = np.array([len(block.points) for block in blocks])
    rows = np.arange(sizes.max())
    arrays = (
        np.stack([points[rows % len(points)] / unit for points, _, _ in blocks]),
        np.stack([features[rows % len(features)] for _, features, _ in blocks]),
        rows < sizes[:, None],
        np.concatenate([block.points for block in blocks]),
    )
    return Batch(*(torch.from_numpy(array).to(device) for array in arrays))


class Network(nn.Module):
    def __init__(self, features: int, outputs: int, width: float) -> None:
        super().__init__()
        local, pooled, head, transform = (
            tuple(max(4, round(size * width)) for size in sizes)
            for sizes in (_LOCAL, _POOLED, _HEAD, _TRANSFORM)
        )
        self.input_transform = Transformation(3 + features, pooled, transform)
        self.local = _Pointwise(3 + features, local)
        self.feature_transform = Transformation(local[-1], pooled, transform)
        self.summarise = _Pooled(local[-1], pooled)
        self.from_summary = nn.Linear(pooled[-1], head[0], bias=False)
        self.head = _Pointwise(local[-1], head)
        self.classify = nn.Linear(head[-1], outputs)

    def forward(self, batch: Batch) -> Tensor:
        """Return a row of outputs for every point."""
        return self.with_penalty(batch)[0]

    def with_penalty(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Return the outputs, and the loss that keeps the transformation of features near a rotation."""
        x = torch.cat([batch.places, batch.features], dim=2)
        x = self.local(x @ self.input_transform(x))
        matrices = self.feature_transform(x)
        x = x @ matrices
        x = self.head(x, self.from_summary(self.summarise(x)))
        outputs = self.classify(x).flatten(0, 1)
        real = outputs if batch.is_real.all() else outputs[batch.is_real.flatten()]
        return real, _ORTHOGONALITY_WEIGHT * orthogonality_loss(matrices)


def orthogonality_loss(matrices: Tensor) -> Tensor:
    identity = torch.eye(matrices.shape[1], device=matrices.device)
    return (matrices @ matrices.mT - identity).square().sum(dim=(1, 2)).mean()


class Transformation(nn.Module):
    """A T-net: a square matrix for each block, which starts as the identity."""

    def __init__(self, size: int, pooled: tuple[int, ...], hidden: tuple[int, ...]) -> None:
        super().__init__()
        self.summarise = _Pooled(size, pooled)
        # A batch has too few blocks to normalise across them.
        self.hidden = nn.Sequential(
            *(
                layer
                for inputs, width in zip((pooled[-1], *hidden), hidden, strict=False)
                for layer in (nn.Linear(inputs, width), nn.LayerNorm(width), nn.ReLU())
            )
        )
        self.change = nn.Parameter(torch.zeros(hidden[-1], size, size))

    def forward(self, x: Tensor) -> Tensor:
        # Scaled down, or every step of Adam would move all entries by the learning rate times the width.
        change = torch.tensordot(self.hidden(self.summarise(x)), self.change, 1) / len(self.change)
        return torch.eye(x.shape[2], device=x.device) + change


class _Pooled(nn.Module):
    """Shared layers, and the maximum of each block."""

    def __init__(self, inputs: int, widths: tuple[int, ...]) -> None:
        super().__init__()
        self.first, self.layers = nn.Linear(inputs, widths[0], bias=False), SharedLayers(widths)

    def forward(self, x: Tensor) -> Tensor:
        blocks, points, _ = x.shape
        table, groups = self.first(x).flatten(0, 1), torch.arange(blocks * points, device=x.device)
        offsets = table.new_zeros(blocks, table.shape[1])
        return self.layers(gather, table, [groups.view(blocks, points)], offsets, points)


class _Pointwise(nn.Module):
    """Shared layers. A row of `context` for each block is added to the first one's output."""

    def __init__(self, inputs: int, widths: tuple[int, ...]) -> None:
        super().__init__()
        self.first, self.layers = nn.Linear(inputs, widths[0], bias=False), SharedLayers(widths)

    def forward(self, x: Tensor, context: Tensor | None = None) -> Tensor:
        blocks, points, _ = x.shape
        context = x.new_zeros(blocks, self.first.out_features) if context is None else context
        block_of = torch.arange(blocks * points, device=x.device)[:, None] // points
        return self.layers(gather, context, [block_of], self.first(x).flatten(0, 1), 1).view(
            blocks, points, -1
        )
