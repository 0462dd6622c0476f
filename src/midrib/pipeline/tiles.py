"""Working on a cloud of any size, a tile at a time.

The points are dealt into plots and thinned there, on one grid for the whole cloud. Plots are then joined
into tiles by their thinned points, so a dense cloud's margins cost no more than a sparse one's. Every point
finally takes the result of the nearest thinned point.
"""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from midrib.cloud import Table, has_position, joined, rows_of
from midrib.geometry.neighbours import search
from midrib.geometry.points import ORIGIN_REACH, localised, origin_of, sharing_origin
from midrib.geometry.sampling import SAME_PLACE, point_spacing, voxel_sample
from midrib.geometry.tree import build_tree
from midrib.io.clouds import sample_stride
from midrib.io.fields import WITHHELD
from midrib.io.scans import chunk_rows
from midrib.pipeline.buckets import Buckets
from midrib.pipeline.frame import Stream, ingested
from midrib.pipeline.plots import Plot, divide
from midrib.progress import track

# From a tile's thinned points, with their `row` in the cloud, and a mask of those whose results are wanted:
# the `xyz` of some of those, and their results.
Work = Callable[[Table, np.ndarray], Table]


class Tiles:
    """A cloud put aside in plots, and thinned. Call `run`, then `results`.

    Args:
        stream: the points. Those marked withheld get a result, but affect none.
        matrix: to metres with z up.
        channels: those that the work needs.
        scratch: the folder for what does not fit in memory.
    """

    def __init__(
        self,
        stream: Stream,
        matrix: np.ndarray,
        channels: list[str],
        voxel: float,
        tile_points: int,
        scratch: Path | None,
    ) -> None:
        sample = ingested(stream.sample[has_position(stream.sample.xyz)], matrix)["xyz"]
        self._stride, self._tile_points = sample_stride(stream.points), tile_points
        self._buckets = Buckets(scratch)
        self._origin, self._voxel = origin_of(sample), max(voxel, SAME_PLACE)
        self._map = divide(self._places(sample), max(tile_points / self._stride, 1))
        self._chunk_starts = [0]
        for cloud in track(stream.chunks(), "Sorting into tiles", len(chunk_rows(stream.points))):
            table = ingested(cloud, matrix)
            self._deal({name: table[name] for name in ("xyz", WITHHELD, *channels) if name in table})
        self.thin(voxel)

    def thin(self, voxel: float) -> None:
        """Keep a point of every voxel, in place of those kept before."""
        self._voxel, self._kept_counts, samples = max(voxel, SAME_PLACE), dict[Plot, int](), []
        plots = list(self._map.leaves())
        for plot in track(plots, "Thinning", len(plots)):
            if parts := list(self._buckets.tables(("all", plot))):
                points = joined(parts)
                usable = np.flatnonzero(~points.pop(WITHHELD, np.zeros(len(points["row"]), bool)))
                kept = rows_of(points, usable[self._one_per_voxel(points["xyz"][usable])])
                self._buckets.add((self._voxel, plot), kept)
                self._kept_counts[plot] = len(kept["row"])
                samples.append(rows_of(kept, kept["row"] % self._stride == 0))
        self.sample = joined(samples) if samples else {}

    @property
    def kept_points(self) -> int:
        return sum(self._kept_counts.values())

    def spacing(self) -> float:
        """Measure the spacing of the kept points, in the plot that has most of them."""
        if not self.kept_points:
            return 0.0
        return point_spacing(self._kept(max(self._kept_counts, key=self._kept_counts.__getitem__))["xyz"])

    def run(self, work: Work, margin: float) -> None:
        """Give `work` each tile, with the kept points that lie within `margin` metres around it."""
        tiles = [tile for tile in self._tiles(self._map) if self._count_in(tile)]
        for tile in track(tiles, "Tiles", len(tiles)):
            near = (self._kept(plot) for plot in self._kept_counts if tile.touches(plot, margin))
            points = joined(
                rows_of(kept, np.flatnonzero(tile.covers(self._places(kept["xyz"]), margin))) for kept in near
            )
            points = rows_of(points, np.argsort(points["row"], kind="stable"))
            with sharing_origin(self._origin_near(points["xyz"])):
                results = work(points, tile.covers(self._places(points["xyz"]), 2 * self._voxel))
            self._spread(results, tile)

    def results(self, blank: Table) -> Iterator[Table]:
        """Yield the results for each chunk. A point without any has the one row of `blank`."""
        for start, stop in zip(self._chunk_starts, self._chunk_starts[1:], strict=False):
            results = {name: np.repeat(row, stop - start, axis=0) for name, row in blank.items()}
            for part in self._buckets.tables(("results", start)):
                for name, values in results.items():
                    values[part["row"] - start] = part[name]
            yield results

    def close(self) -> None:
        self._buckets.close()

    def _places(self, xyz: np.ndarray) -> np.ndarray:
        """Return the corner of each point's column of voxels, rounded as `voxel_sample` rounds."""
        local = np.array([xyz[:, axis] - self._origin[axis] for axis in (0, 1)], np.float32)
        return (np.floor(local * np.float64(1 / self._voxel)) * self._voxel).T

    def _deal(self, chunk: Table) -> None:
        start, placed = self._chunk_starts[-1], has_position(chunk["xyz"])
        self._chunk_starts.append(start + len(placed))
        with np.errstate(over="ignore"):
            places = self._places(chunk["xyz"])
        for plot, rows in self._map.deal(places, np.flatnonzero(placed)):
            self._buckets.add(("all", plot), rows_of(chunk, rows) | {"row": start + rows})

    def _one_per_voxel(self, xyz: np.ndarray) -> np.ndarray:
        return np.sort(voxel_sample(xyz, self._voxel, self._origin_near(xyz)))

    def _origin_near(self, xyz: np.ndarray) -> np.ndarray:
        """Return the cloud's origin or, far from it, another corner of the same voxels."""
        period = self._voxel * max(1, 2 * ORIGIN_REACH // self._voxel)
        return self._origin + period * np.round((origin_of(xyz) - self._origin) / period)

    def _kept(self, plot: Plot) -> Table:
        return next(self._buckets.tables((self._voxel, plot)))

    def _count_in(self, tile: Plot) -> int:
        return sum(self._kept_counts.get(plot, 0) for plot in tile.leaves())

    def _tiles(self, plot: Plot) -> list[Plot]:
        if plot.halves and (plot.has_far_parts or self._count_in(plot) > self._tile_points):
            return [tile for half in plot.halves for tile in self._tiles(half)]
        return [plot]

    def _spread(self, results: Table, tile: Plot) -> None:
        xyz = results.pop("xyz")
        if not len(xyz):
            return
        origin = origin_of(xyz)
        tree = build_tree(localised(xyz, origin))
        for plot in tile.leaves():
            for part in self._buckets.tables(("all", plot)):
                nearest = search(tree, build_tree(localised(part["xyz"], origin)), 1)[0][:, 0]
                start = self._chunk_starts[np.searchsorted(self._chunk_starts, part["row"][0], "right") - 1]
                self._buckets.add(("results", start), rows_of(results, nearest) | {"row": part["row"]})
