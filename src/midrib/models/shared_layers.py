"""PointNet's shared layers, arranged so that the large grouped tensors are touched as little as possible.

Batch normalisation takes its statistics from a sample of the rows and is folded into the weights. Rows are
then independent, and go through in chunks that stay in the processor's cache.
"""

from collections.abc import Callable
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

_CHUNK_NUMBERS = 1 << 20
_STATISTICS_ROWS = 2048
_MOMENTUM = 0.1


class FoldedNorm(nn.Module):
    """Batch normalisation, given as the scale and shift that it comes to."""

    mean: Tensor
    variance: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.weight, self.bias = nn.Parameter(torch.ones(width)), nn.Parameter(torch.zeros(width))
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("variance", torch.ones(width))

    def forward(self, sample: Tensor) -> tuple[Tensor, Tensor]:
        mean, variance = self.mean, self.variance
        if self.training and len(sample) > 1:
            mean = sample.mean(dim=0)
            variance = (sample - mean).square().mean(dim=0)
            self.mean.lerp_(mean.detach(), _MOMENTUM)
            self.variance.lerp_(variance.detach(), _MOMENTUM)
        scale = self.weight * torch.rsqrt(variance + 1e-5)
        return scale, self.bias - mean * scale


class SharedLayers(nn.Module):
    """Linear, batch norm and ReLU layers over groups of rows, and the maximum of each group.

    The caller has applied the first linear layer. Its output is `pick(table, *indices)`, of shape
    (groups, members, width), plus a row of `offsets` for each group.
    """

    def __init__(self, widths: tuple[int, ...]) -> None:
        super().__init__()
        self.linears = nn.ModuleList(nn.Linear(a, b, bias=False) for a, b in pairwise(widths))
        self.norms = nn.ModuleList(FoldedNorm(width) for width in widths)
        self.widest, self.training_precision = max(widths), torch.float32

    def forward(
        self, pick: Callable[..., Tensor], table: Tensor, indices: list[Tensor], offsets: Tensor, members: int
    ) -> Tensor:
        rows, sample_indices = self._sample(indices, members)
        (scale, shift), *later = self._fold(pick(table, *sample_indices) + offsets[rows, None])
        table, offsets = table * scale, torch.addcmul(shift, offsets, scale)
        precision = self.training_precision if self.training else table.dtype
        hidden = [(weight.to(precision), bias.to(precision)) for weight, bias in later[:-1]]
        last_weight, last_bias = later[-1][0].to(precision), later[-1][1]

        size = max(1, _CHUNK_NUMBERS // (members * self.widest)) if table.is_cpu else len(offsets)
        outputs = []
        for offset, *chunk in zip(*(tensor.split(size) for tensor in (offsets, *indices)), strict=True):
            x = (pick(table, *chunk) + offset[:, None]).to(precision).relu_().flatten(0, 1)
            for weight, bias in hidden:
                x = torch.addmm(bias, x, weight).relu_()
            outputs.append((_pool(x @ last_weight, members) + last_bias).relu_())
        return torch.cat(outputs) if len(outputs) > 1 else outputs[0]

    def _sample(self, indices: list[Tensor], members: int) -> tuple[slice, list[Tensor]]:
        """Return the groups to take statistics from, and their indices. Only training needs more than one."""
        groups = len(indices[0]) if self.training else 1
        rows = slice(0, groups, max(1, groups // _STATISTICS_ROWS))
        if members == 1:
            return rows, [index[rows] for index in indices]
        # Members come roughly nearest first, so each group gives those at other places in its list.
        chosen = indices[0][rows]
        count = min(members // 4 + 1, -(-_STATISTICS_ROWS // len(chosen)))
        turn = torch.arange(len(chosen) * count, device=chosen.device).view(-1, count)
        return rows, [chosen.gather(1, turn * 7 % members)]

    def _fold(self, sample: Tensor) -> list[tuple[Tensor, Tensor]]:
        """Return the first layer's scale and shift, then each later layer's weight and bias."""
        sample = sample.flatten(0, 1)
        scale, shift = self.norms[0](sample)
        folded = [(scale, shift)]
        for linear, norm in zip(self.linears, self.norms[1:], strict=True):
            sample = linear(torch.addcmul(shift, sample, scale).relu_())
            scale, shift = norm(sample)
            folded.append((linear.weight.T * scale, shift))
        return folded


def mix_precision(network: nn.Module) -> None:
    """Train on the grouped rows, which are nearly all the work, in bfloat16.

    `torch.autocast` would also round positions before they are subtracted, and so blur every neighbourhood.
    """
    for layers in network.modules():
        if isinstance(layers, SharedLayers):
            layers.training_precision = torch.bfloat16


def gather(table: Tensor, groups: Tensor) -> Tensor:
    return table.index_select(0, groups.flatten()).view(*groups.shape, -1)


def _pool(rows: Tensor, members: int) -> Tensor:
    if members == 1:
        return rows
    x = rows.view(-1, members, rows.shape[1])
    if not x.requires_grad:
        return x.amax(dim=1)
    # As an image with channels last: torch vectorises this, unlike `max`, and its gradient is sparse.
    return functional.max_pool2d(x[None].permute(0, 3, 1, 2), (1, members)).permute(0, 2, 3, 1).flatten(0, 2)
