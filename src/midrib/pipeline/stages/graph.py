"""A row for each superedge: its source and target parts, and its features."""

from typing import Literal

import numpy as np

from midrib.cloud import Table
from midrib.features.edges import EDGE_FEATURES
from midrib.features.points import point_features
from midrib.features.tables import Domain, Tables, atoms_of, sites_of
from midrib.geometry.links import link_keys
from midrib.medial.graphs import adjacent_atoms
from midrib.medial.sheets import Sheets
from midrib.medial.sites import atom_sites
from midrib.partition.graph import superpoint_graph
from midrib.partition.links import delaunay_links, multiscale_links
from midrib.partition.regions import part_maxima, part_means, part_minima

_STATISTICS = {"mean": part_means, "minimum": part_minima, "maximum": part_maxima}
_FEWEST_SHEET_LINKS = 3  # sheets with fewer touch by chance


def run(
    tables: Tables,
    *,
    learn_on: Domain,
    spacing: float,
    adjacency: Literal["neighbours", "delaunay", "sheets"],
    features: list[str],
) -> Table:
    sites, parts = sites_of(tables, learn_on), tables["partition"]["part"]
    if adjacency == "sheets":
        links = _sheet_links(tables, learn_on)
    else:
        links = delaunay_links(sites.xyz) if adjacency == "delaunay" else multiscale_links(sites.xyz, parts)
    edges, geometry = superpoint_graph(sites.xyz, parts, links)
    sources, targets = edges.T

    columns = []
    for feature in map(EDGE_FEATURES.__getitem__, features):
        if feature.statistics:
            values = point_features([*feature.point_features], tables, spacing)[sites.owners]
            by_part = np.hstack([_STATISTICS[name](parts, values) for name in feature.statistics])
            columns.append(by_part[sources] - by_part[targets])
        else:
            columns.append(geometry)
    return {"edges": edges, "features": np.hstack(columns, dtype=np.float32)}


def _sheet_links(tables: Tables, learn_on: Domain) -> np.ndarray:
    """Link the sites whose balls lie side by side, in sheets that the adjacency graph joins."""
    atoms, graph = atoms_of(tables), tables["sheet_graph"]
    links, ids = adjacent_atoms(
        atoms, Sheets(*(tables["sheets"][f"{side}_sheet"] for side in Sheets._fields))
    )
    adjacent = graph["sheets"][~graph["is_flip"] & (graph["count"] >= _FEWEST_SHEET_LINKS)]
    links = links[np.isin(link_keys(ids[links]), link_keys(adjacent))]
    return links if learn_on == "atoms" else np.asarray(atom_sites(atoms).owners)[links]
