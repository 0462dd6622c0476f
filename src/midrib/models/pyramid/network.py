"""A small U-Net over a pyramid. It is told the geometry of every level, so it has little to learn."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from midrib.geometry.pyramid import EDGE_COLUMNS
from midrib.models.pyramid.pooling import GroupMaximum, NeighbourMaximum, Spread

_WIDTHS = 32, 48, 64, 96, 128, 128
_MIXERS = 0, 1, 2, 2, 2, 2  # on the way down; on the way up each level has one
_EXPANSIONS = 1, 1, 2, 2, 2, 2
_MOMENTUM = 0.05
_SKIPPED_SHARE = 0.15  # of the points, in each mixer, in training


class Floor(NamedTuple):
    """One level of one or more blocks."""

    features: np.ndarray
    neighbours: np.ndarray
    edges: np.ndarray
    columns: np.ndarray
    parents: np.ndarray


class Network(nn.Module):
    def __init__(self, features: list[int], classes: int, width: float, pools_columns: bool) -> None:
        """`features` has the number that each level brings."""
        super().__init__()
        widths = [16 * max(1, round(width * size / 16)) for size in _WIDTHS[: len(features)]]
        self.encoders = nn.ModuleList(
            _Encoder(level, features[level], [0, *widths][level], size, pools_columns and level > 0)
            for level, size in enumerate(widths)
        )
        self.decoders = nn.ModuleList(map(_Decoder, range(len(widths)), widths[1:], widths))
        self.classify = nn.Sequential(_Norm(widths[0]), nn.Linear(widths[0], classes))

    def forward(
        self, floors: list[Floor], rng: np.random.Generator | None = None, first: Tensor | None = None
    ) -> Tensor:
        """Return a row of logits for every point of the first floor, for whose features `first` may stand in.

        With an `rng`, points skip steps at random.
        """
        x = torch.from_numpy(floors[0].features) if first is None else first
        encoded = [self.encoders[0](floors[0], x, rng)]
        for encoder, floor, finer in zip(self.encoders[1:].children(), floors[1:], floors, strict=False):
            x = torch.cat(
                [GroupMaximum.apply(encoded[-1], finer.parents), torch.from_numpy(floor.features)], dim=1
            )
            encoded.append(encoder(floor, x, rng))
        x = encoded.pop()
        for decoder, floor in reversed([*zip(self.decoders, floors, strict=False)]):
            x = decoder(floor, x, encoded.pop(), rng)
        return self.classify(x)


class _Encoder(nn.Module):
    def __init__(self, level: int, features: int, finer: int, width: int, pools_columns: bool) -> None:
        super().__init__()
        self.embed, self.norm = nn.Linear(finer + features, width, bias=False), _Norm(width)
        self.mixers = nn.ModuleList(_Mixer(width, _EXPANSIONS[level]) for _ in range(_MIXERS[level]))
        self.columns = _ColumnMixer(width) if pools_columns else None

    def forward(self, floor: Floor, x: Tensor, rng: np.random.Generator | None) -> Tensor:
        x = self.norm(self.embed(x)).relu_()
        for mixer in self.mixers:
            x = mixer(floor, x, rng)
        return self.columns(floor, x) if self.columns else x


class _Decoder(nn.Module):
    def __init__(self, level: int, coarser: int, width: int) -> None:
        super().__init__()
        self.from_coarser, self.mixer = (
            nn.Linear(coarser, width, bias=False),
            _Mixer(width, _EXPANSIONS[level]),
        )

    def forward(self, floor: Floor, coarser: Tensor, x: Tensor, rng: np.random.Generator | None) -> Tensor:
        return self.mixer(floor, Spread.apply(self.from_coarser(coarser), floor.parents).add_(x), rng)


class _Mixer(nn.Module):
    """A residual step in which each point hears the loudest of its neighbours, by where they lie."""

    def __init__(self, width: int, expansion: int) -> None:
        super().__init__()
        self.norm, self.message = _Norm(width), nn.Linear(width, width, bias=False)
        self.from_edges = nn.Parameter(0.3 * torch.randn(len(EDGE_COLUMNS), width))
        self.from_own = nn.Linear(width, expansion * width, bias=False)
        self.from_others = nn.Linear(width, expansion * width, bias=False)
        self.change = nn.Parameter(torch.zeros(width, expansion * width))

    def forward(self, floor: Floor, x: Tensor, rng: np.random.Generator | None) -> Tensor:
        own = self.norm(x)
        others = NeighbourMaximum.apply(self.message(own), self.from_edges, floor.neighbours, floor.edges)
        hidden = self.from_own(own).addmm_(others, self.from_others.weight.T).relu_()
        if rng is None:
            return (x.clone() if x.requires_grad else x).addmm_(hidden, self.change.T)
        # Not torch's own generator, which the members share as they train side by side.
        is_kept = torch.from_numpy(rng.random((len(x), 1)) > _SKIPPED_SHARE)
        return torch.addmm(x, hidden * (is_kept / (1 - _SKIPPED_SHARE)), self.change.T)


class _ColumnMixer(nn.Module):
    """A residual step that tells each point what stands above and below it."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.message = nn.Linear(width, 16 * max(1, width // 32))
        self.change = nn.Parameter(torch.zeros(width, self.message.out_features))

    def forward(self, floor: Floor, x: Tensor) -> Tensor:
        summaries = GroupMaximum.apply(self.message(x), floor.columns).relu()
        return Spread.apply(summaries @ self.change.T, floor.columns).add_(x)


class _Norm(nn.BatchNorm1d):
    def forward(self, input: Tensor) -> Tensor:
        """A lone row, as at the top of a tiny cloud, has no statistics of its own."""
        is_measured = self.training and len(input) > 1
        return nn.functional.batch_norm(
            input, self.running_mean, self.running_var, self.weight, self.bias, is_measured, _MOMENTUM
        )
