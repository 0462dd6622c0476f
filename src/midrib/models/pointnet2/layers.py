"""PointNet++'s layers.

A first linear layer commutes with grouping and with interpolation, so it runs before them, once per point.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from midrib.models.pointnet2.architecture import Branch
from midrib.models.shared_layers import SharedLayers, gather


class SetAbstraction(nn.Module):
    """Summarises the points in a ball around each centre."""

    def __init__(self, inputs: int, branch: Branch) -> None:
        super().__init__()
        self.radius = branch.radius
        self.from_features = nn.Linear(inputs, branch.widths[0], bias=False)
        self.from_offsets = nn.Linear(3, branch.widths[0], bias=False)
        self.layers = SharedLayers(branch.widths)

    def forward(self, positions: Tensor, features: Tensor, centres: Tensor, groups: Tensor) -> Tensor:
        from_offsets = self.from_offsets.weight.T / self.radius
        table = torch.addmm(self.from_features(features), positions, from_offsets)
        return self.layers(gather, table, [groups], centres @ -from_offsets, groups.shape[1])


class FeaturePropagation(nn.Module):
    """Interpolates a coarse level's features to the finer one, and joins them with that level's own."""

    def __init__(self, coarse: int, fine: int, widths: tuple[int, ...]) -> None:
        super().__init__()
        self.from_coarse = nn.Linear(coarse, widths[0], bias=False)
        self.from_fine = nn.Linear(fine, widths[0], bias=False)
        self.layers = SharedLayers(widths)

    def forward(self, coarse: Tensor, fine: Tensor, nearest: Tensor, weights: Tensor) -> Tensor:
        return self.layers(
            _interpolate, self.from_coarse(coarse), [nearest, weights], self.from_fine(fine), 1
        )


def _interpolate(table: Tensor, nearest: Tensor, weights: Tensor) -> Tensor:
    return functional.embedding_bag(nearest, table, per_sample_weights=weights, mode="sum")[:, None]
