"""The piece of a test cloud that a report shows, with the geometry that a model may see in it."""

import numpy as np

from midrib.cloud import Table, rows_of
from midrib.features.tables import sheet_of_sites, sites_of
from midrib.geometry.neighbours import knn
from midrib.geometry.sampling import point_spacing, voxel_sample
from midrib.medial.atoms import RADIUS_IN_SPACINGS
from midrib.pipeline.recipe import PartitionSettings, ResolvedRecipe
from midrib.pipeline.stages import stages_for, walk

_WINDOW_POINTS, _SHOWN_POINTS = 200_000, 60_000
_SEGMENTS = PartitionSettings(method="segments", features=["rgb"], seeds=[9])


def excerpt(recipe: ResolvedRecipe, points: Table, results: Table) -> Table:
    """Return some points of the cloud's middle: the same ones for every model.

    `results` has their `truth` and what was `predicted`.
    """
    window = _window(points["xyz"], np.flatnonzero(results["predicted"] >= 0), results["truth"] >= 0)
    points, results = rows_of(points, window), rows_of(results, window)
    shown = _thinned(points["xyz"])
    looks = {name: points[name] for name in ("xyz", "rgb", "intensity") if name in points}
    return rows_of(looks | results, shown) | _geometry(recipe, points, points["xyz"][shown])


def _window(xyz: np.ndarray, placed: np.ndarray, is_labelled: np.ndarray) -> np.ndarray:
    if len(placed) <= _WINDOW_POINTS:
        return placed
    labelled = xyz[placed[is_labelled[placed]], :2]
    middle = labelled[np.abs(labelled - np.median(labelled, axis=0)).max(axis=1).argmin()]
    distances = np.abs(xyz[placed, :2] - middle).max(axis=1)
    return np.sort(placed[np.argpartition(distances, _WINDOW_POINTS)[:_WINDOW_POINTS]])


def _thinned(xyz: np.ndarray) -> np.ndarray:
    rows = np.arange(len(xyz))
    if len(xyz) > _SHOWN_POINTS and (spacing := point_spacing(xyz)):
        rows = voxel_sample(xyz, spacing * (len(xyz) / _SHOWN_POINTS) ** 0.5)
    return np.sort(np.random.default_rng(0).permutation(rows)[:_SHOWN_POINTS])


def _geometry(recipe: ResolvedRecipe, points: Table, shown: np.ndarray) -> Table:
    """A model that has no medial axis or no partition is shown with default ones."""
    changes: dict[str, object] = (
        {} if recipe.has_partition else {"partition": _SEGMENTS, "learn_on": "surface"}
    )
    if "medial" not in stages_for(recipe):
        changes["medial"] = recipe.medial.model_copy(update={"radius": RADIUS_IN_SPACINGS * recipe.spacing})
    recipe = recipe.for_labelling().model_copy(update=changes)
    tables = walk(recipe, {"ingest": points}, ["sheets", "partition"])
    kept = tables["prepare"]["row"]
    if len(kept) == 0:
        return {}
    parts = np.empty(len(kept), np.int32)
    parts[sites_of(tables, recipe.learn_on).owners] = tables["partition"]["part"]
    geometry = {name: tables["medial"][name] for name in ("interior_radius", "exterior_radius")}
    geometry |= {"sheet": sheet_of_sites(tables, sites_of(tables, "surface")), "part": parts}
    return rows_of(geometry, knn(points["xyz"][kept], 1, shown)[0][:, 0])
