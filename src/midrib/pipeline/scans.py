"""From the stages' results to what a model sees, in training and in use alike."""

import numpy as np

from midrib.features.edges import edge_kinds
from midrib.features.points import column_kinds, point_features
from midrib.features.tables import Tables, sites_of
from midrib.geometry.points import localised
from midrib.medial.sites import Sites
from midrib.models.contract import Graph, Scan, Task
from midrib.pipeline.recipe import ResolvedRecipe


def task_of(recipe: ResolvedRecipe, classes: int) -> Task:
    kinds = np.append(column_kinds(recipe.model.features), ["scalar"] * (recipe.learn_on == "atoms"))
    return Task(kinds, classes, recipe.spacing, recipe.seed, edge_kinds(recipe.graph.features))


def scan_of(recipe: ResolvedRecipe, tables: Tables) -> tuple[Scan, Sites]:
    """An atom has the features of its point, and then its side."""
    sites, graph = sites_of(tables, recipe.learn_on), None
    features = point_features(recipe.model.features, tables, recipe.spacing)[sites.owners]
    if sites.sides is not None:
        features = np.column_stack([features, sites.sides])
    if recipe.has_graph:
        graph = Graph(tables["partition"]["part"], tables["graph"]["edges"], tables["graph"]["features"])
    return Scan(localised(sites.xyz), features, graph), sites
