"""A PointNet embeds each superpoint, and a gated recurrent unit refines it from its neighbours."""

from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from midrib.models.settings import SpgSettings
from midrib.models.shared_layers import SharedLayers, gather

_STATE = 32
_POINT_WIDTHS, _DENSE_WIDTHS = (64, 64, 128, 128, 256), (256, 64)
_TURNING_POINT_WIDTHS, _TURNING_DENSE_WIDTHS = (64, 64, 128), (128, 64)
_FILTER_WIDTHS = 32, 128, 64


class Batch(NamedTuple):
    """Any number of graphs, as one."""

    points: Tensor  # (parts, samples, 3 + features), positions first, in each part's own unit box
    summaries: Tensor  # (parts, columns) what the unit box loses: the part's size
    edges: Tensor  # (2, edges) sources and targets
    edge_features: Tensor
    picks: Tensor  # the parts to give logits for, perhaps many times over


class PointNet(nn.Module):
    """One vector for each set of points."""

    def __init__(self, inputs: int, summaries: int, shared: tuple[int, ...], dense: tuple[int, ...]) -> None:
        super().__init__()
        self.first, self.shared = nn.Linear(inputs, shared[0], bias=False), SharedLayers(shared)
        self.dense = _perceptron(shared[-1] + summaries + 2 * inputs, *dense)

    def forward(self, points: Tensor, summaries: Tensor) -> Tensor:
        parts, samples, _ = points.shape
        table = self.first(points.flatten(0, 1))
        groups = torch.arange(len(table), device=table.device).view(parts, samples)
        pooled = self.shared(gather, table, [groups], table.new_zeros(parts, table.shape[1]), samples)
        # A maximum cannot average, and so misses a part's tone and roughness.
        means = points.mean(dim=1)
        spreads = (points - means[:, None]).abs().mean(dim=1)
        return self.dense(torch.cat([pooled, summaries, means, spreads], dim=1))


class GatedGru(nn.Module):
    """A GRU whose state gates its input, with both projections normalised."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gate = nn.Linear(width, width)
        self.from_input, self.from_state = (nn.Linear(width, 3 * width, bias=False) for _ in range(2))
        self.input_bias, self.state_bias = (nn.Parameter(torch.zeros(3 * width)) for _ in range(2))

    def forward(self, message: Tensor, state: Tensor) -> Tensor:
        width = state.shape[1]
        x = self.from_input(self.gate(state).sigmoid() * message)
        x = functional.layer_norm(x, [3 * width], bias=self.input_bias).split([2 * width, width], dim=1)
        h = functional.layer_norm(self.from_state(state), [3 * width], bias=self.state_bias)
        h_gates, h_new = h.split([2 * width, width], dim=1)
        reset, keep = (x[0] + h_gates).sigmoid().chunk(2, dim=1)
        return torch.lerp(torch.addcmul(x[1], reset, h_new).tanh(), state, keep)


class Network(nn.Module):
    def __init__(
        self, settings: SpgSettings, inputs: int, summaries: int, edge_inputs: int, classes: int
    ) -> None:
        super().__init__()

        def scaled(widths: tuple[int, ...]) -> tuple[int, ...]:
            return tuple(
                max(min(width, 2 * _STATE) // 2, round(width * float(settings.width))) for width in widths
            )

        self.iterations, self.dropout = int(settings.iterations), settings.dropout
        self.turning = None
        if settings.transformer is True:
            self.turning = PointNet(
                inputs, summaries, scaled(_TURNING_POINT_WIDTHS), (*scaled(_TURNING_DENSE_WIDTHS), 4)
            )
            for parameter in self.turning.dense[-1].parameters():
                nn.init.zeros_(parameter)  # so that it starts as the identity
        self.embed = PointNet(inputs, summaries, scaled(_POINT_WIDTHS), (*scaled(_DENSE_WIDTHS), _STATE))
        filter_size = _STATE**2 if settings.filters == "matrix" else _STATE
        self.filters = _perceptron(edge_inputs, *scaled(_FILTER_WIDTHS), filter_size)
        self.gru = GatedGru(_STATE)
        self.classify = nn.Linear(_STATE * (self.iterations + 1), classes)

    def forward(self, batch: Batch) -> Tensor:
        points = batch.points
        if self.turning:
            turn = self.turning(points, batch.summaries).view(-1, 2, 2)
            points = torch.cat([points[..., :2] + points[..., :2] @ turn, points[..., 2:]], dim=2)
        states = [self.embed(points, batch.summaries)]

        sources, targets = batch.edges
        # Dividing each filter by its target's degree turns the sums below into means.
        degrees = torch.bincount(targets, minlength=len(points))[targets, None]
        filters = self.filters(batch.edge_features) / degrees
        for _ in range(self.iterations):
            messages = _filtered(filters, states[-1].index_select(0, sources))
            states.append(self.gru(torch.zeros_like(states[-1]).index_add_(0, targets, messages), states[-1]))
        logits = self.classify(functional.dropout(torch.cat(states, dim=1), self.dropout, self.training))
        return logits.index_select(0, batch.picks)


class Committee(nn.Module):
    """Networks that learn apart and vote together. With few scenes, any one is much a matter of luck."""

    def __init__(self, members: list[Network]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)

    def forward(self, batch: Batch) -> Tensor:
        """Return each member's logits in turn in training, and else those of their mean probabilities."""
        logits = torch.stack([member(batch) for member in self.members])
        return logits.flatten(0, 1) if self.training else logits.softmax(dim=2).mean(dim=0).log()


def _filtered(filters: Tensor, states: Tensor) -> Tensor:
    if filters.shape == states.shape:
        return filters * states
    return torch.bmm(states[:, None], filters.view(-1, _STATE, _STATE))[:, 0]


def _perceptron(*widths: int) -> nn.Sequential:
    """Normalise each row by itself, so that a graph of one part or no edges is like any other."""
    hidden = [(nn.Linear(a, b), nn.LayerNorm(b), nn.ReLU()) for a, b in pairwise(widths[:-1])]
    return nn.Sequential(*(layer for layers in hidden for layer in layers), nn.Linear(widths[-2], widths[-1]))
