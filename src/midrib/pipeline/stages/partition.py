"""The part that each site belongs to."""

from typing import Any, Literal

import numpy as np

from midrib.cloud import Table
from midrib.features.points import column_factors, point_features
from midrib.features.tables import Domain, Tables, sheet_of_sites, sites_of
from midrib.geometry.points import localised
from midrib.partition.cut_pursuit import cut_pursuit
from midrib.partition.links import weighted_links
from midrib.partition.regions import sheet_partition

Signal = tuple[np.ndarray, np.ndarray, np.ndarray]  # features, links and their weights


def run(
    tables: Tables, *, method: Literal["cut_pursuit", "sheets"], strength: float, min_size: int, **signal: Any
) -> Table:
    if len(tables["prepare"]["xyz"]) == 0:
        return {"part": np.empty(0, np.int32)}
    if method == "cut_pursuit":
        return {"part": cut_pursuit(*signal_of(tables, **signal), strength, min_size=min_size)}
    sites = sites_of(tables, signal["learn_on"])
    links = weighted_links(sites.xyz, signal["k"])[0]
    return {"part": sheet_partition(sites.xyz, sheet_of_sites(tables, sites), links)}


def signal_of(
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
) -> Signal:
    sites = sites_of(tables, learn_on)
    values = np.nan_to_num(point_features(features, tables, spacing), copy=False)
    values *= column_factors(features, weights)
    links, link_weights = weighted_links(sites.xyz, k)
    if sheet_weight:
        first, second = tables["sheets"]["interior_sheet"][sites.owners][links.T]
        link_weights += np.float32(sheet_weight) * ((first == second) & (first > 0))
    values = values[sites.owners]
    if position_weight:
        values = np.hstack([values, localised(sites.xyz) * np.float32(position_weight / spacing)])
    return values, links, link_weights
