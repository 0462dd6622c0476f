"""From some superpoints of a scan to what the network takes."""

from typing import NamedTuple

import numpy as np
import torch

from midrib.models.contract import Graph, Scan
from midrib.models.inputs import Inputs, random_turn
from midrib.models.spg.network import Batch
from midrib.partition.regions import part_means, part_members

SUMMARIES = 3
_EDGE_DROP = 0.2
_GAIN_JITTER, _OFFSET_JITTER = 0.15, 0.3  # of standardised channels
_OFFSET_IN_SPACINGS = 4  # offsets are linear up to about this, and logarithmic beyond


class Superpoints:
    """A scan's parts, indexed for sampling their points and finding their edges."""

    def __init__(self, scan: Scan, order: np.ndarray) -> None:
        """`order` is a random one of the points."""
        assert scan.graph is not None
        self.scan, self.graph = scan, scan.graph
        self.starts, members = part_members(self.graph.parts[order])
        self.members, self.sizes = order[members], np.diff(self.starts)
        self.shuffled = np.argsort(members[self.starts[:-1]])  # the parts, by their first points in `order`
        self.centroids = part_means(self.graph.parts, scan.points).astype(np.float32)
        self.edge_starts = np.searchsorted(self.graph.edges[:, 1], np.arange(len(self.sizes) + 1))

    def sample(self, parts: np.ndarray, count: int, first: np.ndarray) -> np.ndarray:
        """Return `count` rows of each part from its `first`th on, going round again if it has too few."""
        places = (first[:, None] + np.arange(count)) % self.sizes[parts, None]
        return self.members[self.starts[parts, None] + places]

    def edges_among(self, parts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the edges that join these parts, in terms of their places in `parts`, and their rows."""
        counts = self.edge_starts[parts + 1] - self.edge_starts[parts]
        targets = np.repeat(np.arange(len(parts)), counts)
        rows = np.arange(len(targets)) + (self.edge_starts[parts] - np.cumsum(counts) + counts)[targets]
        by_number, wanted = np.argsort(parts), self.graph.edges[rows, 0]
        sources = by_number[np.searchsorted(parts, wanted, sorter=by_number) % len(parts)]
        inside = parts[sources] == wanted
        return np.stack([sources[inside], targets[inside]]), rows[inside]


class _Block(NamedTuple):
    points: np.ndarray
    summaries: np.ndarray
    edges: np.ndarray
    edge_features: np.ndarray


class Batcher:
    def __init__(self, inputs: Inputs, edge_kinds: np.ndarray, samples: int) -> None:
        self.inputs, self.edge_kinds, self.samples = inputs, edge_kinds, samples
        self.edge_scale = np.ones(len(edge_kinds), np.float32)

    def fit(self, graphs: list[Graph]) -> None:
        """Find one scale for each edge feature. Every edge is there both ways, so they need no shift."""
        features = self._compressed(np.concatenate([graph.edge_features for graph in graphs]), np.eye(3))
        scale = np.sqrt(np.square(features).sum(axis=0) / max(len(features), 1))
        self.edge_scale = np.where(scale > 1e-6, scale, 1).astype(np.float32)

    def batch(
        self,
        blocks: list[tuple[Superpoints, np.ndarray]],
        device: torch.device,
        picks: np.ndarray | None = None,
        rng: np.random.Generator | None = None,
        view: int = 0,
    ) -> Batch:
        """Join blocks of parts. They are varied at random with an `rng`, and otherwise by the `view`."""
        points, summaries, edges, edge_features = zip(
            *(self._block(*block, rng, view) for block in blocks), strict=True
        )
        starts = np.cumsum([0, *map(len, points)])
        arrays = (
            np.concatenate(points),
            np.concatenate(summaries),
            np.concatenate([each + start for each, start in zip(edges, starts, strict=False)], axis=1),
            np.concatenate(edge_features),
            np.arange(starts[-1]) if picks is None else picks,
        )
        return Batch(*(torch.from_numpy(array).to(device) for array in arrays))

    def _block(
        self, superpoints: Superpoints, parts: np.ndarray, rng: np.random.Generator | None, view: int
    ) -> _Block:
        turn = random_turn(rng or np.random.default_rng(view))
        first = rng.integers(superpoints.sizes[parts]) if rng else np.full(len(parts), view * self.samples)
        rows = superpoints.sample(parts, self.samples, first)
        block = self.inputs.block(superpoints.scan, rows.ravel(), rng, turn)
        if rng:
            self._relight(block.features, rng)
        # With the samples along the last axis, numpy reduces over them many times faster.
        xyz = np.ascontiguousarray(block.points.reshape(*rows.shape, 3).transpose(0, 2, 1))
        xyz -= xyz.mean(axis=2, keepdims=True)
        extents = np.ptp(xyz, axis=2) / self.inputs.spacing
        diameters = extents.max(axis=1) + 1
        xyz *= (4 / self.inputs.spacing / diameters)[:, None, None]
        points = np.concatenate([xyz.transpose(0, 2, 1), block.features.reshape(*rows.shape, -1)], axis=2)
        summaries = np.log(np.c_[diameters, extents[:, 2] + 1, superpoints.sizes[parts]]) / 2 - 1

        edges, edge_rows = superpoints.edges_among(parts)
        if rng:
            kept = rng.random(len(edge_rows)) >= _EDGE_DROP
            edges, edge_rows = edges[:, kept], edge_rows[kept]
        edge_features = self._compressed(superpoints.graph.edge_features[edge_rows], turn) / self.edge_scale
        return _Block(points, summaries.astype(np.float32), edges, edge_features)

    def _relight(self, features: np.ndarray, rng: np.random.Generator) -> None:
        """Vary gain and offset, or a few scenes are soon told apart by their lighting alone."""
        for kind in "colour", "sensor":
            columns = self.inputs.kinds == kind
            gain, offset = rng.normal([1, 0], [_GAIN_JITTER, _OFFSET_JITTER])
            features *= np.where(columns, gain, 1).astype(np.float32)
            features += (columns * rng.normal(offset, _OFFSET_JITTER / 4, len(columns))).astype(np.float32)

    def _compressed(self, features: np.ndarray, turn: np.ndarray) -> np.ndarray:
        """Turn the offsets as the points are turned, and rein in the long tails. This changes `features`."""
        for start in np.flatnonzero(self.edge_kinds != "scalar")[::3]:
            triple = features[:, start : start + 3] / (_OFFSET_IN_SPACINGS * self.inputs.spacing)
            is_offset = self.edge_kinds[start] == "offset"
            features[:, start : start + 3] = triple @ turn if is_offset else np.sqrt(triple**2 @ turn**2)
        return np.arcsinh(features)
