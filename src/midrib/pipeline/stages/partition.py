"""The part that each site belongs to."""

import logging
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from midrib.cloud import Table
from midrib.features.points import COLOURS, column_factors, point_features
from midrib.features.tables import Domain, Tables, corner_of, sheet_of_sites, sites_of
from midrib.geometry.cells import grid_of
from midrib.geometry.points import localised
from midrib.kernels.threads import thread_map
from midrib.partition.cut_pursuit import cut_pursuit
from midrib.partition.links import weighted_links
from midrib.partition.regions import part_members
from midrib.partition.segments import VOXEL_IN_SPACINGS, segments
from midrib.partition.sheets import sheet_partition
from midrib.pipeline.stages import SQUARE_IN_SPACINGS

_FEWEST_IN_SQUARE = 64
_SQUARES_AT_ONCE = 64
_MANY_POINTS, _FEW_PARTS = 500, 3

log = logging.getLogger(__name__)

Signal = tuple[np.ndarray, np.ndarray, np.ndarray]  # features, links and their weights


def run(tables: Tables, *, method: str, **settings: Any) -> Table:
    """Any columns after the first are coarser partitions."""
    if len(tables["prepare"]["xyz"]) == 0:
        return {"part": np.empty(0, np.int32)}
    first, *coarser = _METHODS[method](tables, **settings)
    if len(first) > _MANY_POINTS and first.max() < _FEW_PARTS:
        message = "A cloud of %d points falls into only %d parts, and each part gets one label"
        log.warning(message, len(first), first.max() + 1)
    return {"part": first} | {f"part_{scale}": parts for scale, parts in enumerate(coarser, start=2)}


def _superpoints(tables: Tables, *, strength: float, min_size: int, **signal: Any) -> list[np.ndarray]:
    def cut(square: tuple[np.ndarray, Signal]) -> np.ndarray:
        return cut_pursuit(*square[1], strength, min_size=min_size)

    parts, count = np.empty(len(sites_of(tables, signal["learn_on"]).xyz), np.int32), 0
    squares = signals_of(tables, **signal)
    while several := list(islice(squares, _SQUARES_AT_ONCE)):
        for (rows, _), labels in zip(several, thread_map(cut, several), strict=True):
            parts[rows], count = count + labels, count + labels.max() + 1
    return [parts]


def _sheets(tables: Tables, *, learn_on: Domain, k: int, **others: Any) -> list[np.ndarray]:
    sites = sites_of(tables, learn_on)
    return [sheet_partition(sites.xyz, sheet_of_sites(tables, sites), weighted_links(sites.xyz, k)[0])]


def _segments(
    tables: Tables,
    *,
    spacing: float,
    features: list[str],
    seeds: list[float],
    threshold: float,
    **others: Any,
) -> list[np.ndarray]:
    xyz, rgb = tables["prepare"]["xyz"], tables["prepare"].get("rgb") if {*COLOURS} & {*features} else None
    return segments(xyz, rgb, VOXEL_IN_SPACINGS * spacing, [seed * spacing for seed in seeds], threshold)


def _points(tables: Tables, *, learn_on: Domain, **others: Any) -> list[np.ndarray]:
    return [np.arange(len(sites_of(tables, learn_on).xyz), dtype=np.int32)]


_METHODS: dict[str, Callable[..., list[np.ndarray]]] = {
    "cut_pursuit": _superpoints,
    "sheets": _sheets,
    "segments": _segments,
    "points": _points,
}


def signals_of(
    tables: Tables,
    *,
    learn_on: Domain,
    spacing: float,
    features: list[str],
    weights: dict[str, float],
    k: int,
    position_weight: float,
    sheet_weight: float,
    **others: Any,
) -> Iterator[tuple[np.ndarray, Signal]]:
    """Yield some sites' rows and their signal.

    Any change to a graph moves cuts all over it. Cut square by square, a tile gets the whole cloud's parts.
    """
    sites = sites_of(tables, learn_on)
    values = np.nan_to_num(point_features(features, tables, spacing), copy=False)
    values *= column_factors(features, weights)
    places, owners = localised(sites.xyz), np.arange(len(values))[sites.owners]
    corner = corner_of(tables)
    for rows in _squares(
        sites.xyz - (tables["prepare"]["xyz"].min(axis=0) if corner is None else corner), spacing
    ):
        links, link_weights = weighted_links(sites.xyz[rows], k)
        if sheet_weight:
            first, second = tables["sheets"]["interior_sheet"][owners[rows]][links.T]
            link_weights += np.float32(sheet_weight) * ((first == second) & (first > 0))
        positions = [places[rows] * np.float32(position_weight / spacing)] if position_weight else []
        yield rows, (np.hstack([values[owners[rows]], *positions]), links, link_weights)


def _squares(offsets: np.ndarray, spacing: float) -> list[np.ndarray]:
    """Return the rows in each square. Those that are nearly empty count as one."""
    squares = grid_of(offsets.astype(np.float32), SQUARE_IN_SPACINGS * spacing, columns=True)[1]
    squares = np.where(np.bincount(squares)[squares] < _FEWEST_IN_SQUARE, -1, squares)
    starts, rows = part_members(np.unique(squares, return_inverse=True)[1])
    return np.split(rows, starts[1:-1])
