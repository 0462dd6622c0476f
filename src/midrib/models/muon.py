"""Muon (Jordan et al. 2024): momentum for matrices, made orthogonal before each step.

Torch's own works in bfloat16, which on most CPUs is over thirty times as slow.
"""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor

from midrib.kernels.threads import thread_map

_MOMENTUM = 0.9
_POLYNOMIAL = 3.4445, -4.775, 2.0315  # drives all singular values towards 1
_ROUNDS = 4
_NARROWEST = 16


def suits_muon(parameter: Tensor) -> bool:
    return parameter.ndim == 2 and min(parameter.shape) >= _NARROWEST


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: list[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__([{"params": matrices}], {"lr": lr, "weight_decay": weight_decay})

    def step(self, closure: Any = None) -> Any:
        by_shape = defaultdict(list)
        for matrix in self.param_groups[0]["params"]:
            if matrix.grad is not None:
                by_shape[matrix.shape].append(matrix)
        thread_map(self._step_alike, list(by_shape.values()))

    @torch.no_grad()
    def _step_alike(self, matrices: list[Any]) -> None:
        group, (rows, columns) = self.param_groups[0], matrices[0].shape
        directions = []
        for matrix in matrices:
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            directions.append(matrix.grad.lerp(momentum.lerp_(matrix.grad, 1 - _MOMENTUM), _MOMENTUM))
        for matrix, step in zip(matrices, orthogonalised(torch.stack(directions)), strict=True):
            matrix.mul_(1 - group["lr"] * group["weight_decay"])
            matrix.sub_(step, alpha=group["lr"] * max(1, rows / columns) ** 0.5)


def orthogonalised(matrices: Tensor) -> Tensor:
    """Return a stack of matrices with the same singular vectors, and singular values near 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT).mT
    x, (a, b, c) = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7), _POLYNOMIAL
    for _ in range(_ROUNDS):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x
