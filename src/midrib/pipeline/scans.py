"""From the stages' results to what a model sees, in training and in use alike."""

import numpy as np

from midrib.features.edges import edge_kinds
from midrib.features.points import column_kinds, point_features
from midrib.features.regions import region_columns, region_features
from midrib.features.tables import Tables, scales_of, sites_of
from midrib.geometry.points import localised
from midrib.medial.sites import Sites
from midrib.models.contract import Graph, Scan, Task
from midrib.models.settings import ForestSettings
from midrib.partition.pairs import PAIR_MEASURES
from midrib.pipeline.recipe import ResolvedRecipe


def task_of(recipe: ResolvedRecipe, classes: int) -> Task:
    kinds = np.append(column_kinds(recipe.model.features), ["scalar"] * (recipe.learn_on == "atoms"))
    columns = region_columns([*forest.regions], forest.features) if (forest := recipe.forest) else []
    return Task(kinds, classes, recipe.spacing, recipe.seed, edge_kinds(recipe.graph.features), len(columns))


def scan_of(recipe: ResolvedRecipe, tables: Tables) -> tuple[Scan, Sites]:
    """An atom has the features of its point, and then its side."""
    sites, graph = sites_of(tables, recipe.learn_on), None
    if recipe.forest:
        graph = _segment_graph(recipe.forest, tables, recipe.spacing)
    elif recipe.has_partition:
        graph = Graph(tables["partition"]["part"], tables["graph"]["edges"], tables["graph"]["features"])
    if isinstance(recipe.model, ForestSettings):
        return Scan(localised(sites.xyz), np.empty((len(sites.xyz), 0), np.float32), graph), sites
    features = point_features(recipe.model.features, tables, recipe.spacing)[sites.owners]
    if sites.sides is not None:
        features = np.column_stack([features, sites.sides])
    return Scan(localised(sites.xyz), features, graph), sites


def _segment_graph(model: ForestSettings, tables: Tables, spacing: float) -> Graph:
    scales = scales_of(tables)
    firsts = np.cumsum([0, *(parts.max() + 1 for parts in scales[:-1])], dtype=np.int32)
    unary = region_features([*model.regions], model.features, tables, spacing)
    no_pairs = {
        "edges": np.empty((0, 2), np.int32),
        "features": np.empty((0, len(PAIR_MEASURES)), np.float32),
    }
    pairs = tables.get("pairs", no_pairs)
    return Graph(np.column_stack(scales) + firsts, pairs["edges"], pairs["features"], unary)
