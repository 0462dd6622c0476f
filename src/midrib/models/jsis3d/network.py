"""MT-PNet: a backbone with a head for classes and one for embeddings."""

from typing import Any

import torch
from torch import Tensor, nn

from midrib.models.point_network import Backbone

EXTRA_OUTPUTS = 1  # the gate


class Network(nn.Module):
    """The two linear heads are parts of the backbone's last layer.

    The first three numbers of an embedding are an offset, to which the point's position is added through a
    gate. Without that, a short training does not learn to tell two like chairs apart.
    """

    def __init__(self, backbone: Backbone, classes: int, unit: float) -> None:
        super().__init__()
        self.backbone, self.run_backbone = backbone.build(), backbone.with_penalty
        self.classes, self.unit = classes, unit

    def forward(self, batch: Any) -> Tensor:
        """Return a row of logits and an embedding for every point."""
        return self.with_penalty(batch)[0]

    def with_penalty(self, batch: Any) -> tuple[Tensor, Tensor | float]:
        outputs, penalty = self.run_backbone(self.backbone, batch)
        logits, offsets, rest, gate = outputs.tensor_split([self.classes, self.classes + 3, -1], dim=1)
        return torch.cat(
            [logits, offsets + (gate - 2).sigmoid() * batch.positions / self.unit, rest], dim=1
        ), penalty
