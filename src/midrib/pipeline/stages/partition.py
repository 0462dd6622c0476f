"""The part that each site belongs to."""

import logging
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from midrib.cloud import Table
from midrib.features.points import COLOURS, column_factors, point_features
from midrib.features.tables import Domain, Tables, sheet_of_sites, sites_of
from midrib.geometry.points import localised
from midrib.kernels.threads import thread_map
from midrib.partition.cut_pursuit import cut_pursuit
from midrib.partition.links import weighted_links
from midrib.partition.regions import sheet_partition
from midrib.partition.segments import VOXEL_IN_SPACINGS, segments
from midrib.pipeline.plots import divide

_MOST_SITES = 6_000_000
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
    parts, count = np.empty(len(sites_of(tables, signal["learn_on"]).xyz), np.int32), 0
    for rows, piece in signals_of(tables, **signal):
        parts[rows] = count + cut_pursuit(*piece, strength, min_size=min_size)
        count = parts[rows].max() + 1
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
    voxel = VOXEL_IN_SPACINGS * spacing
    return thread_map(lambda seed: segments(xyz, rgb, voxel, seed * spacing, threshold), seeds)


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
    """Yield some sites' rows and their signal. A very large cloud comes in plots, to bound the memory."""
    sites = sites_of(tables, learn_on)
    values = np.nan_to_num(point_features(features, tables, spacing), copy=False)
    values *= column_factors(features, weights)
    places, owners = localised(sites.xyz), np.arange(len(values))[sites.owners]
    for _, rows in divide(places[:, :2], _MOST_SITES).deal(places, np.arange(len(places))):
        links, link_weights = weighted_links(sites.xyz[rows], k)
        if sheet_weight:
            first, second = tables["sheets"]["interior_sheet"][owners[rows]][links.T]
            link_weights += np.float32(sheet_weight) * ((first == second) & (first > 0))
        positions = [places[rows] * np.float32(position_weight / spacing)] if position_weight else []
        yield rows, (np.hstack([values[owners[rows]], *positions]), links, link_weights)
