"""Pooling over neighbours and groups, with gradients. Torch would build a tensor twelve times as large.

Widths must be multiples of 16.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from midrib.kernels.jit import inlined, kernel
from midrib.kernels.lanes import TAGS, WIDTH, Lanes, filled, load, maximum, multiply_add, store, tagged


class NeighbourMaximum(torch.autograd.Function):
    """`(values[neighbours] + edges @ weights).amax(dim=1)`. A result's last bits say which neighbour won."""

    @staticmethod
    def forward(
        context: Any, values: Tensor, weights: Tensor, neighbours: np.ndarray, edges: np.ndarray
    ) -> Tensor:
        maxima = torch.empty_like(values)
        _neighbour_maxima(_array(values), _array(weights), neighbours, edges, maxima.numpy())
        context.arrays = _array(maxima).view(np.int32), neighbours, edges
        return maxima

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Any:
        gradient = _array(gradients[0])
        of_values, of_weights = torch.zeros(gradient.shape), torch.zeros(gradient.shape[1], 4)
        _to_winning_neighbours(gradient, *context.arrays, of_values.numpy(), of_weights.numpy())
        return of_values, of_weights.T, None, None


class GroupMaximum(torch.autograd.Function):
    """The maximum of each group's rows. Groups are numbered from 0, without gaps."""

    @staticmethod
    def forward(context: Any, values: Tensor, groups: np.ndarray) -> Tensor:
        maxima = torch.full((groups.max() + 1, values.shape[1]), -torch.inf)
        context.arrays = _array(values), groups, _array(maxima)
        _group_maxima(*context.arrays)
        return maxima

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Any:
        of_values = torch.empty(context.arrays[0].shape)
        _to_winning_rows(_array(gradients[0]), *context.arrays, of_values.numpy())
        return of_values, None


class Spread(torch.autograd.Function):
    """`values[groups]`."""

    @staticmethod
    def forward(context: Any, values: Tensor, groups: np.ndarray) -> Tensor:
        context.groups, context.shape = groups, values.shape
        return values.index_select(0, torch.from_numpy(groups))

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Any:
        sums = torch.zeros(context.shape)
        _group_sums(_array(gradients[0]), context.groups, sums.numpy())
        return sums, None


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().contiguous().numpy()


@kernel
def _neighbour_maxima(
    values: np.ndarray, weights: np.ndarray, neighbours: np.ndarray, edges: np.ndarray, maxima: np.ndarray
) -> None:
    vectors = values.shape[1] // WIDTH
    for own in range(len(neighbours)):
        for first in range(0, vectors, 2):  # Two at once share each edge's loads.
            first_weights, second_weights = _rows(weights, first, vectors), _rows(weights, first + 1, vectors)
            first_best = second_best = filled(np.float32(-3e38))
            for rank in range(neighbours.shape[1]):
                at = neighbours[own, rank] * vectors + first
                edge = edges[own, rank, 0], edges[own, rank, 1], edges[own, rank, 2], edges[own, rank, 3]
                first_best = maximum(
                    first_best, tagged(_with_edge(load(values, at), first_weights, edge), rank)
                )
                second_best = maximum(
                    second_best, tagged(_with_edge(load(values, at + 1), second_weights, edge), rank)
                )
            store(maxima, own * vectors + first, first_best)
            store(maxima, own * vectors + first + 1, second_best)


@inlined
def _rows(weights: np.ndarray, at: int, step: int) -> tuple[Lanes, ...]:
    return (
        load(weights, at),
        load(weights, at + step),
        load(weights, at + 2 * step),
        load(weights, at + 3 * step),
    )


@inlined
def _with_edge(value: Lanes, weights: tuple[Lanes, ...], edge: tuple[float, ...]) -> Lanes:
    value = multiply_add(weights[1], edge[1], multiply_add(weights[0], edge[0], value))
    return multiply_add(weights[3], edge[3], multiply_add(weights[2], edge[2], value))


@kernel
def _to_winning_neighbours(
    gradient: np.ndarray,
    tags: np.ndarray,
    neighbours: np.ndarray,
    edges: np.ndarray,
    of_values: np.ndarray,
    of_weights: np.ndarray,
) -> None:
    for own in range(len(gradient)):
        for channel in range(gradient.shape[1]):
            # The NaN of a diverged run may carry any tag.
            rank, slope = (
                np.uint32(min(tags[own, channel] & (TAGS - 1), neighbours.shape[1] - 1)),
                gradient[own, channel],
            )
            of_values[np.uint32(neighbours[own, rank]), channel] += slope
            for column in range(4):
                of_weights[channel, column] += slope * edges[own, rank, column]


@kernel
def _group_maxima(values: np.ndarray, groups: np.ndarray, maxima: np.ndarray) -> None:
    vectors = values.shape[1] // WIDTH
    for row in range(len(values)):
        for vector in range(vectors):
            at = groups[row] * vectors + vector
            store(maxima, at, maximum(load(maxima, at), load(values, row * vectors + vector)))


@kernel
def _to_winning_rows(
    gradient: np.ndarray, values: np.ndarray, groups: np.ndarray, maxima: np.ndarray, of_values: np.ndarray
) -> None:
    for row in range(len(values)):
        group = np.uint32(groups[row])
        for channel in range(values.shape[1]):
            of_values[row, channel] = gradient[group, channel] * (
                values[row, channel] == maxima[group, channel]
            )


@kernel
def _group_sums(values: np.ndarray, groups: np.ndarray, sums: np.ndarray) -> None:
    vectors = values.shape[1] // WIDTH
    for row in range(len(values)):
        for vector in range(vectors):
            at = groups[row] * vectors + vector
            store(sums, at, load(sums, at) + load(values, row * vectors + vector))
