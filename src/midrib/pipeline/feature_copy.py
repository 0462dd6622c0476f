"""From a file to a copy with its normals, medial balls and sheets, and heights."""

from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from midrib.cloud import Scene, Table, rows_of
from midrib.errors import MidribError
from midrib.features.tables import atoms_of
from midrib.io.clouds import CloudFile
from midrib.io.copies import check_destination, make_room, write_copy
from midrib.io.fields import NORMAL
from midrib.io.formats import writable
from midrib.io.scans import Changes
from midrib.medial.atoms import Atoms
from midrib.pipeline.auto import Survey, resolve
from midrib.pipeline.frame import rotation_in, stream_of, to_metres
from midrib.pipeline.options import Tiling
from midrib.pipeline.recipe import MedialSettings, NormalSettings, Recipe, ResolvedRecipe
from midrib.pipeline.stages import channels_for, reach_of, walk
from midrib.pipeline.tiles import Tiles
from midrib.settings import Settings, parse

_MEASURES = "radius", "separation_deg", *(f"bisector_{axis}" for axis in "xyz")
_GROUPS = "sheet", "cluster"
_UNKNOWN, _NO = np.full(1, np.nan, np.float32), np.zeros(1, np.uint8)
_BLANK: Table = {
    **dict.fromkeys([*NORMAL, "height_above_ground"], _UNKNOWN),
    **{f"{side}_{measure}": _UNKNOWN for side in Atoms._fields for measure in _MEASURES},
    **{f"{side}_valid": _NO for side in Atoms._fields},
    **{f"{side}_{group}": np.zeros(1, np.int32) for side in Atoms._fields for group in _GROUPS},
}


class FeatureOptions(Tiling, NormalSettings, MedialSettings):
    scene: Scene = "outdoor"
    columns: list[str] | None = None


def add_features(source: str | Path, destination: str | Path, **options: Any) -> Path:
    """Write a copy of a file with normals, medial balls and height above the ground, and return its path.

    The options are those of `midrib features`. Lengths are metres, and directions are along the file's axes.
    """
    chosen, destination = parse(FeatureOptions, options, "options"), writable(Path(destination))
    file = CloudFile(source, columns=chosen.columns)
    check_destination(destination, [file.path])
    make_room(destination)
    stream = stream_of(file)
    matrix, channels = to_metres(stream, chosen, chosen.scene), channels_for(_recipe(chosen, 1.0))
    if stream.points and channels and "normal" not in stream.sample.channels:
        raise MidribError(f"{source}: has no normals of its own; choose another orientation")
    with closing(Tiles(stream, matrix, channels, 0, chosen.tile_points, destination.parent)) as tiles:
        recipe = _recipe(chosen, tiles.spacing() or 1.0)
        tiles.run(partial(_columns, recipe, rotation_in(matrix), dict.fromkeys(_GROUPS, 0)), reach_of(recipe))
        results = tiles.results(_BLANK)
        write_copy(file, destination, Changes(_BLANK, lambda fields: next(results)))
    return destination


def _recipe(chosen: FeatureOptions, spacing: float) -> ResolvedRecipe:
    groups: dict[str, type[Settings]] = {"normals": NormalSettings, "medial": MedialSettings}
    values = {name: chosen.model_dump(include=set(group.model_fields)) for name, group in groups.items()}
    recipe = Recipe.model_validate(
        values | {"prepare": {"voxel": 0}, "model": {"features": ["height", "interior_radius"]}}
    )
    return resolve(recipe, Survey(chosen.scene, spacing))


def _columns(
    recipe: ResolvedRecipe, rotation: np.ndarray, last_ids: dict[str, int], points: Table, wanted: np.ndarray
) -> Table:
    """`last_ids` carries the count of sheets and clusters from tile to tile."""
    tables = walk(recipe, {"ingest": points}, ["ground", "sheets"])
    columns = dict(zip(NORMAL, (tables["normals"]["normal"] @ rotation).T, strict=True))
    columns |= {"xyz": tables["prepare"]["xyz"], "height_above_ground": tables["ground"]["height"]}
    for side, balls in atoms_of(tables)._asdict().items():
        measures = balls.radius, balls.separation, *(balls.bisector @ rotation).T
        columns |= {f"{side}_{name}": values for name, values in zip(_MEASURES, measures, strict=True)}
        columns[f"{side}_valid"] = balls.valid
    for group, last in last_ids.items():
        sides = {name: ids for name, ids in tables["sheets"].items() if name.endswith(group)}
        columns |= {name: np.where(ids > 0, ids + last, 0) for name, ids in sides.items()}
        last_ids[group] += int(np.max(list(sides.values()), initial=0))
    return rows_of(columns, wanted[tables["prepare"]["row"]])
