"""The PointNet++ segmentation network: four levels down, four back up, and a head."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from midrib.models.pointnet2.architecture import Architecture
from midrib.models.pointnet2.batch import Batch
from midrib.models.pointnet2.layers import FeaturePropagation, SetAbstraction


class Network(nn.Module):
    def __init__(self, architecture: Architecture, features: int, classes: int, dropout: float) -> None:
        super().__init__()
        self.architecture, self.dropout = architecture, dropout
        widths = [features, *(sum(b.widths[-1] for b in branches) for branches in architecture.levels)]
        self.encoders = nn.ModuleList(
            nn.ModuleList(SetAbstraction(widths[branch.source], branch) for branch in branches)
            for branches in architecture.levels
        )
        # The head's hidden layer is one more layer of the finest decoder.
        decoders = [(*architecture.decoders[0], architecture.head), *architecture.decoders[1:]]
        coarse = [*(layers[-1] for layers in decoders[1:]), widths[-1]]
        self.decoders = nn.ModuleList(map(FeaturePropagation, coarse, widths, decoders))
        self.classify = nn.Linear(architecture.head, classes)

    def forward(self, batch: Batch) -> Tensor:
        """Return a row of logits for every point."""
        positions, features = [batch.positions], [batch.features]
        for level, branches, encoders in zip(
            batch.levels, self.architecture.levels, self.encoders, strict=True
        ):
            summaries = [
                encoder(positions[branch.source], features[branch.source], level.positions, groups)
                for branch, encoder, groups in zip(branches, encoders.children(), level.groups, strict=True)
            ]
            positions.append(level.positions)
            features.append(torch.cat(summaries, dim=1))

        x = features.pop()
        for level, decoder in zip(reversed(batch.levels), self.decoders[::-1].children(), strict=True):
            x = decoder(x, features.pop(), level.nearest, level.weights)
        return self._logits(_drop_out(x, self.dropout) if self.training and self.dropout else x)

    def _logits(self, x: Tensor) -> Tensor:
        # Unless a few outputs come in fours, MKL sums their gradient in an order that depends on the threads.
        classes = self.classify.out_features
        spare = -classes % 4 if classes > 4 else 0
        weight, bias = (
            functional.pad(self.classify.weight, (0, 0, 0, spare)),
            functional.pad(self.classify.bias, (0, spare)),
        )
        return functional.linear(x, weight, bias)[:, :classes]


def _drop_out(x: Tensor, share: float) -> Tensor:
    # torch draws a number per element, on one core; a 64-bit number is enough for eight.
    words = torch.empty(x.numel() // 8 + 1, dtype=torch.int64, device=x.device).random_(-(2**63), None)
    kept = words.view(torch.uint8)[: x.numel()].view(x.shape) >= round(256 * share)
    return x * kept.view(torch.uint8).to(x.dtype).div_(1 - share)
