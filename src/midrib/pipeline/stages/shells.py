"""Each point's neighbours in three shells by distance, as Rigotto proposed to entangle Superpoint Graph."""

import numpy as np

from midrib.cloud import Table
from midrib.features.points import SHELLS
from midrib.features.tables import Tables
from midrib.geometry.neighbours import map_neighbourhoods

_SHELL_POINTS = 8
_RANKS = np.arange(SHELLS * _SHELL_POINTS).reshape(SHELLS, _SHELL_POINTS).T + 1


def run(tables: Tables) -> Table:
    xyz, rgb = tables["prepare"]["xyz"], tables["prepare"].get("rgb")
    widths = {"offsets": 3, "distances": 1} | ({} if rgb is None else {"colours": 6})
    table = {name: np.empty((len(xyz), SHELLS * width), np.float32) for name, width in widths.items()}

    def describe(rows: np.ndarray, neighbours: np.ndarray) -> None:
        # Members come first, where numpy reduces fastest. The farthest stands in for any that are lacking.
        members = neighbours.take(_RANKS, axis=1, mode="clip").swapaxes(0, 1)
        offsets = (xyz.take(members, axis=0).mean(axis=0) - xyz[rows, None]).astype(np.float32)
        table["offsets"][rows] = offsets.reshape(len(rows), -1)
        table["distances"][rows] = np.linalg.norm(offsets, axis=2)
        if rgb is not None:
            colours = rgb.take(members, axis=0)
            table["colours"][rows] = np.dstack([colours.mean(axis=0), colours.std(axis=0)]).reshape(
                len(rows), -1
            )

    map_neighbourhoods(xyz, _RANKS.size + 1, describe)
    return table
