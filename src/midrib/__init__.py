"""Midrib labels every point of a 3D scan.

Each name is imported when it is first used, so reading a file loads neither numba nor torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from midrib.cli.workflow import snakefile as snakefile
    from midrib.cloud import Cloud as Cloud
    from midrib.errors import MidribError as MidribError
    from midrib.geometry.neighbours import knn as knn
    from midrib.geometry.normals import estimate_normals as estimate_normals
    from midrib.geometry.orientation import orient_normals as orient_normals
    from midrib.io import read as read
    from midrib.io import write as write
    from midrib.medial.balls import medial_axis as medial_axis
    from midrib.medial.sheets import medial_sheets as medial_sheets
    from midrib.partition.cut_pursuit import cut_pursuit as cut_pursuit
    from midrib.partition.supervoxels import supervoxels as supervoxels
    from midrib.pipeline.classifier import load_model as load_model
    from midrib.pipeline.feature_copy import add_features as add_features
    from midrib.pipeline.labelling import label_file as label_file

_HOMES = {
    "Cloud": "cloud",
    "MidribError": "errors",
    "add_features": "pipeline.feature_copy",
    "cut_pursuit": "partition.cut_pursuit",
    "estimate_normals": "geometry.normals",
    "knn": "geometry.neighbours",
    "label_file": "pipeline.labelling",
    "load_model": "pipeline.classifier",
    "medial_axis": "medial.balls",
    "medial_sheets": "medial.sheets",
    "orient_normals": "geometry.orientation",
    "read": "io",
    "snakefile": "cli.workflow",
    "supervoxels": "partition.supervoxels",
    "write": "io",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'midrib' has no attribute '{name}'")
    return getattr(import_module(f"midrib.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
