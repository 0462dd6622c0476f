"""The table of point features. Each is computed from the results of the stages that it names."""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from midrib.features.tables import Tables, balls_of
from midrib.geometry.colour import lab_of
from midrib.medial.atoms import RADIUS_IN_SPACINGS, Atoms

# How augmentation treats a feature: vectors turn with the points, and places move with them too.
Kind = Literal["scalar", "sensor", "colour", "vector", "place"]


class Feature(NamedTuple):
    kind: Kind
    width: int
    stage: str
    compute: Callable[[Tables, float], np.ndarray]  # from results by stage, and the point spacing
    channels: tuple[str, ...] = ()
    span: float = 1.0  # of its usual values; a partition divides by this


def _rgb(tables: Tables, spacing: float) -> np.ndarray:
    return tables["prepare"]["rgb"]


def _lab(tables: Tables, spacing: float) -> np.ndarray:
    return lab_of(tables["prepare"]["rgb"]) / 100


def _box(names: tuple[str, ...], power: int, tables: Tables, spacing: float) -> np.ndarray:
    """`power` is that of length in the measures. Their tails are reined in, above all those of the ratios."""
    return np.arcsinh(np.column_stack([tables["boxes"][name] for name in names]) / spacing**power)


def _shells(name: str, power: int, tables: Tables, spacing: float) -> np.ndarray:
    return tables["shells"][name] / spacing**power


def _intensity(tables: Tables, spacing: float) -> np.ndarray:
    """Scale by the cloud's own range, since every sensor and supplier has another."""
    intensity = tables["prepare"]["intensity"]
    of_whole_cloud = tables.get("whole", {}).get("intensity", ())
    low, high = np.nanpercentile(of_whole_cloud if len(of_whole_cloud) else intensity, [2, 95])
    return np.clip((intensity - low) / (high - low or 1), 0, 1.5)


def _returns(tables: Tables, spacing: float) -> np.ndarray:
    number, total = tables["prepare"]["return_number"], tables["prepare"]["number_of_returns"]
    return np.column_stack([np.clip(number, 1, 4), np.clip(total, 1, 4), number < total])


def _height(tables: Tables, spacing: float) -> np.ndarray:
    """Give the height at four scales, so that a kerb and a storey are both plain to see."""
    return np.tanh(tables["ground"]["height"][:, None] / np.array([1, 4, 16, 64], np.float32) / spacing)


def _shape(name: str, tables: Tables, spacing: float) -> np.ndarray:
    return tables["shape"][name]


def _normal(tables: Tables, spacing: float) -> np.ndarray:
    return tables["normals"]["normal"]


def _radius(side: str, tables: Tables, spacing: float) -> np.ndarray:
    return np.log1p(balls_of(tables, side).radius / spacing)


def _separation(side: str, tables: Tables, spacing: float) -> np.ndarray:
    return balls_of(tables, side).separation


def _bisector(side: str, tables: Tables, spacing: float) -> np.ndarray:
    return balls_of(tables, side).bisector


def _spokes(side: str, tables: Tables, spacing: float) -> np.ndarray:
    """Compress their length as the radius is, or the largest balls would drown the rest."""
    balls = balls_of(tables, side)
    return balls.spokes * (_radius(side, tables, spacing) / balls.radius)[:, None, None]


def _centre(side: str, tables: Tables, spacing: float) -> np.ndarray:
    return -balls_of(tables, side).spokes[:, 0]


SHAPE = "linearity", "planarity", "scattering", "verticality"
MEDIAL_MEASURES = tuple(f"{side}_{measure}" for side in Atoms._fields for measure in ("radius", "separation"))
COLOURS = "rgb", "lab"
SHELLS = 3
_RATIOS = "vertical_elongation", "horizontal_elongation", "thickness"
_LARGEST_RADIUS = float(np.log1p(RADIUS_IN_SPACINGS))

FEATURES = {
    "rgb": Feature("colour", 3, "prepare", _rgb, ("rgb",)),
    "lab": Feature("sensor", 3, "prepare", _lab, ("rgb",)),
    "intensity": Feature("sensor", 1, "prepare", _intensity, ("intensity",)),
    "returns": Feature("sensor", 3, "prepare", _returns, ("return_number", "number_of_returns"), span=3),
    "height": Feature("scalar", 4, "ground", _height),
    "normal": Feature("vector", 3, "normals", _normal, span=2),
    **{name: Feature("scalar", 1, "shape", partial(_shape, name)) for name in SHAPE},
    "box_sides": Feature("scalar", 3, "boxes", partial(_box, ("width", "height", "depth"), 1), span=2),
    "box_areas": Feature(
        "scalar", 2, "boxes", partial(_box, ("vertical_area", "horizontal_area"), 2), span=4
    ),
    "box_heights": Feature("scalar", 2, "boxes", partial(_box, ("lowest", "highest"), 1), span=4),
    "box_ratios": Feature("scalar", 3, "boxes", partial(_box, _RATIOS, 0), span=4),
    "shell_colours": Feature("sensor", 6 * SHELLS, "shells", partial(_shells, "colours", 0), ("rgb",)),
    "shell_offsets": Feature("vector", 3 * SHELLS, "shells", partial(_shells, "offsets", 1), span=4),
    "shell_distances": Feature("scalar", SHELLS, "shells", partial(_shells, "distances", 1), span=2),
}
for _side in Atoms._fields:
    FEATURES |= {
        f"{_side}_radius": Feature("scalar", 1, "medial", partial(_radius, _side), span=_LARGEST_RADIUS),
        f"{_side}_separation": Feature("scalar", 1, "medial", partial(_separation, _side), span=180),
        f"{_side}_bisector": Feature("vector", 3, "medial", partial(_bisector, _side), span=2),
        f"{_side}_spokes": Feature("vector", 6, "medial", partial(_spokes, _side), span=2 * _LARGEST_RADIUS),
        f"{_side}_centre": Feature("place", 3, "medial", partial(_centre, _side)),
    }


def point_features(names: list[str], tables: Tables, spacing: float) -> np.ndarray:
    """Return the named features of a prepared cloud, side by side: finite, or NaN if their channel is absent.

    For a tile, `tables["whole"]` is a sample of all the cloud's prepared points.
    """
    features = [FEATURES[name] for name in names]
    ends = np.cumsum([feature.width for feature in features])
    columns = np.full((len(tables["prepare"]["xyz"]), ends[-1]), np.nan, np.float32)
    for feature, end in zip(features, ends, strict=True):
        if tables["prepare"].keys() >= {*feature.channels}:
            values = feature.compute(tables, spacing).reshape(-1, feature.width).astype(np.float32)
            columns[:, end - feature.width : end] = np.nan_to_num(values, copy=False, posinf=0, neginf=0)
    return columns


def column_factors(names: list[str], weights: dict[str, float]) -> np.ndarray:
    """Return the factors that give each feature's columns a range of about its weight."""
    factors = [weights.get(name, 1) / FEATURES[name].span for name in names]
    return np.repeat(factors, [FEATURES[name].width for name in names]).astype(np.float32)


def column_kinds(names: list[str]) -> np.ndarray:
    return np.repeat([FEATURES[name].kind for name in names], [FEATURES[name].width for name in names])
