"""Integrated gradients (Sundararajan, Taly and Yan 2017), from the training mean to a block's features."""

from collections.abc import Iterable

import numpy as np
import torch

from midrib.models.block_network import Probe


def integrated_gradients(probes: Iterable[Probe], classes: int, steps: int = 16) -> np.ndarray:
    """Return, by class and column, the share that a column adds to a point's probability of its true class.

    A class's row sums to how much lower that probability is with all features at their mean.
    It is NaN if no block has the class.
    """
    totals, points = [], np.zeros(classes)
    for probe in probes:
        totals.append(_totals(probe, classes, steps))
        points += np.bincount(probe.labels[probe.labels >= 0], minlength=classes)
    return np.sum(totals, axis=0) / np.where(points, points, np.nan)[:, None]


def _totals(probe: Probe, classes: int, steps: int) -> np.ndarray:
    totals = np.zeros((classes, probe.features.shape[-1]))
    for share in (np.arange(steps) + 0.5) / steps:
        features = (share * probe.features).requires_grad_()
        probabilities = probe.probabilities(features)
        for label in np.unique(probe.labels[probe.labels >= 0]):
            belief = probabilities[np.flatnonzero(probe.labels == label), label].sum()
            (slope,) = torch.autograd.grad(belief, features, retain_graph=True)
            totals[label] += (slope * probe.features).flatten(0, -2).sum(dim=0).cpu().numpy() / steps
    return totals
