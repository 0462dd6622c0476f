"""The table of point features. Each is computed from the results of the stages that it names."""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from midrib.cloud import Table
from midrib.medial.atoms import Balls

# How augmentation treats a feature: vectors turn with the points, and places move with them too.
Kind = Literal["scalar", "sensor", "colour", "vector", "place"]


class Feature(NamedTuple):
    kind: Kind
    width: int
    stage: str
    compute: Callable[[dict[str, Table], float], np.ndarray]  # from results by stage, and the point spacing
    channels: tuple[str, ...] = ()


def _rgb(tables: dict[str, Table], spacing: float) -> np.ndarray:
    return tables["prepare"]["rgb"]


def _intensity(tables: dict[str, Table], spacing: float) -> np.ndarray:
    """Scale by the cloud's own range, since every sensor and supplier has another."""
    intensity = tables["prepare"]["intensity"]
    low, high = np.nanpercentile(intensity, [2, 95])
    return np.clip((intensity - low) / (high - low or 1), 0, 1.5)


def _returns(tables: dict[str, Table], spacing: float) -> np.ndarray:
    number, total = tables["prepare"]["return_number"], tables["prepare"]["number_of_returns"]
    return np.column_stack([np.clip(number, 1, 4), np.clip(total, 1, 4), number < total])


def _height(tables: dict[str, Table], spacing: float) -> np.ndarray:
    """Give the height at four scales, so that a kerb and a storey are both plain to see."""
    return np.tanh(tables["ground"]["height"][:, None] / np.array([1, 4, 16, 64], np.float32) / spacing)


def _normal(tables: dict[str, Table], spacing: float) -> np.ndarray:
    return tables["normals"]["normal"]


def _balls(tables: dict[str, Table], side: str) -> Balls:
    direction = tables["normals"]["normal"] * np.float32(1 if side == "exterior" else -1)
    medial = tables["medial"]
    return Balls(tables["prepare"]["xyz"], direction, medial[f"{side}_radius"], medial[f"{side}_touched"])


def _radius(side: str, tables: dict[str, Table], spacing: float) -> np.ndarray:
    return np.log1p(_balls(tables, side).radius / spacing)


def _separation(side: str, tables: dict[str, Table], spacing: float) -> np.ndarray:
    return _balls(tables, side).separation


def _bisector(side: str, tables: dict[str, Table], spacing: float) -> np.ndarray:
    return _balls(tables, side).bisector


def _spokes(side: str, tables: dict[str, Table], spacing: float) -> np.ndarray:
    """Compress their length as the radius is, or the largest balls would drown the rest."""
    balls = _balls(tables, side)
    return balls.spokes * (_radius(side, tables, spacing) / balls.radius)[:, None, None]


def _centre(side: str, tables: dict[str, Table], spacing: float) -> np.ndarray:
    return -_balls(tables, side).spokes[:, 0]


FEATURES = {
    "rgb": Feature("colour", 3, "prepare", _rgb, ("rgb",)),
    "intensity": Feature("sensor", 1, "prepare", _intensity, ("intensity",)),
    "returns": Feature("sensor", 3, "prepare", _returns, ("return_number", "number_of_returns")),
    "height": Feature("scalar", 4, "ground", _height),
    "normal": Feature("vector", 3, "normals", _normal),
}
for _side in "interior", "exterior":
    FEATURES |= {
        f"{_side}_radius": Feature("scalar", 1, "medial", partial(_radius, _side)),
        f"{_side}_separation": Feature("scalar", 1, "medial", partial(_separation, _side)),
        f"{_side}_bisector": Feature("vector", 3, "medial", partial(_bisector, _side)),
        f"{_side}_spokes": Feature("vector", 6, "medial", partial(_spokes, _side)),
        f"{_side}_centre": Feature("place", 3, "medial", partial(_centre, _side)),
    }


def point_features(names: list[str], tables: dict[str, Table], spacing: float) -> np.ndarray:
    """Return the named features of a prepared cloud, side by side and finite."""
    columns = [FEATURES[name].compute(tables, spacing).reshape(-1, FEATURES[name].width) for name in names]
    return np.nan_to_num(np.concatenate(columns, axis=1, dtype=np.float32), copy=False, posinf=0, neginf=0)


def column_kinds(names: list[str]) -> np.ndarray:
    return np.repeat([FEATURES[name].kind for name in names], [FEATURES[name].width for name in names])
