"""Telling up from the five other directions along a scene's axes, by where things stand."""

import numpy as np

from midrib.cloud import Scene
from midrib.geometry.points import localised

_STRAY_SHARE = 0.01
_FACING = np.cos(np.radians(15))
_SKIN = 0.15  # metres of a room's bounds that belong to its floor, ceiling and walls
_FURNITURE_TOPS = 0.3, 1.1  # metres above the floor
_STOREY = 2.0, 3.2  # metres; the usual heights of a room
_AMPLE_FLOOR = 0.05  # of the flat surface
_COLUMNS_ACROSS = 3
_TIE = 1e-3  # favours the side that is up already, where the two are alike


def standing_direction(
    points: np.ndarray, normals: np.ndarray, weights: np.ndarray, axes: np.ndarray, scene: Scene
) -> np.ndarray:
    """Return the one of three perpendicular `axes`, or its opposite, that most looks like up.

    Each point stands for a patch of surface, and its weight is its share of the area if it is flat.
    """
    axes = axes * np.where(axes[:, 2:] < 0, -1, 1)
    places = localised(points) @ axes.T
    low, high = np.quantile(places, [_STRAY_SHARE, 1 - _STRAY_SHARE], axis=0)
    places, extent = places.clip(low, high) - low, high - low
    facing = (np.abs(normals @ axes.T) > _FACING) * weights[:, None]
    axis, lead = (_in_room if scene == "indoor" else _on_terrain)(places, extent, facing)
    return axes[axis] if lead > -_TIE else -axes[axis]


def _in_room(places: np.ndarray, extent: np.ndarray, facing: np.ndarray) -> tuple[int, float]:
    """Furniture keeps to the floor, and turns its tops up at the height of a seat or a table.

    Return the axis, and by how much its positive end is the likelier top.
    """
    if extent.min() < _SKIN:
        return int(extent.argmin()), 0.0
    is_inside = ((places > _SKIN) & (places < extent - _SKIN)).all(axis=1)
    inside = np.count_nonzero(is_inside) + _STRAY_SHARE * len(places)
    heights = np.stack([places[is_inside], extent - places[is_inside]])
    lowness = (1 - 2 * heights / extent).sum(axis=1) / inside
    is_top = (heights > _FURNITURE_TOPS[0]) & (heights < _FURNITURE_TOPS[1])
    tops = (is_top * facing[is_inside]).sum(axis=1) / (facing[is_inside].sum() + _STRAY_SHARE)
    floors = (np.stack([places < _SKIN, places > extent - _SKIN]) * facing).sum(axis=1) / facing.sum()
    misfit = np.abs(np.log(extent / extent.clip(*_STOREY)))
    scores = lowness + tops + np.minimum(floors / _AMPLE_FLOOR, 1) - misfit
    axis = int(scores.max(axis=0).argmax())
    return axis, scores[0, axis] - scores[1, axis]


def _on_terrain(places: np.ndarray, extent: np.ndarray, facing: np.ndarray) -> tuple[int, float]:
    """Land is wider than it is tall, and its level surfaces lie low among what is around them."""
    axis = int((facing.sum(axis=0) / (extent + _STRAY_SHARE * extent.max())).argmax())
    heights, level = places[:, axis], facing[:, axis]
    plan = np.delete(places / (extent + _SKIN), axis, axis=1)
    columns = (plan * _COLUMNS_ACROSS).astype(int) @ [_COLUMNS_ACROSS, 1]
    bottoms, tops = np.full(_COLUMNS_ACROSS**2, np.inf), np.zeros(_COLUMNS_ACROSS**2)
    np.minimum.at(bottoms, columns, heights)
    np.maximum.at(tops, columns, heights)
    return axis, level @ (bottoms[columns] + tops[columns] - 2 * heights)
