"""One id for an object that spans tiles.

A tile also labels some points beyond its border, its guests. Where most of an instance's guests in another
tile belong there to one instance of the same class, the two are one.
"""

from collections.abc import Iterable

import numpy as np

from midrib.geometry.components import components
from midrib.instances.parts import classes_of

_LEAST_GUESTS = 5


class Stitcher:
    """Call `add` for each tile, then `final_ids`. Provisional and final ids count from 1; 0 is none."""

    def __init__(self) -> None:
        self._classes, self._tiles = [np.array([-1])], [np.array([-1])]  # by provisional id
        self._guests = [np.empty((0, 2), np.int64)]  # their rows in the cloud, and provisional ids

    def add(
        self, instances: np.ndarray, labels: np.ndarray, rows: np.ndarray, is_own: np.ndarray
    ) -> np.ndarray:
        """Take a tile's instances, counted from 0 with -1 for none, and return provisional ids."""
        ids = np.where(instances >= 0, instances + sum(map(len, self._classes)), 0)
        self._classes.append(classes_of(instances, labels))
        self._tiles.append(np.full(len(self._classes[-1]), len(self._tiles)))
        self._guests.append(np.column_stack([rows, ids])[~is_own & np.isin(ids, ids[is_own]) & (ids > 0)])
        return ids[is_own].astype(np.int32)

    def final_ids(self, chunks: Iterable[np.ndarray]) -> np.ndarray:
        """From the provisional ids of all the cloud's points, in order, return the final id for each."""
        classes, tiles, guests = map(np.concatenate, (self._classes, self._tiles, self._guests))
        hosts, used, start = np.zeros(len(guests), np.int64), np.arange(len(classes)) == 0, 0
        for ids in chunks:
            here = (start <= guests[:, 0]) & (guests[:, 0] < start + len(ids))
            hosts[here], used[ids], start = ids[guests[here, 0] - start], True, start + len(ids)

        pairs, counts = np.unique(
            np.column_stack([guests[:, 1], hosts])[hosts > 0], axis=0, return_counts=True
        )
        own, other = pairs.T
        borders = np.unique(own * len(self._tiles) + tiles[other], return_inverse=True)[1]
        is_most = (2 * counts > np.bincount(borders, counts)[borders]) & (counts >= _LEAST_GUESTS)
        same = is_most & (classes[own] == classes[other]) & (tiles[own] != tiles[other])
        objects = components(pairs[same].astype(np.int32), len(classes))
        return np.searchsorted(np.unique(objects[used]), objects).astype(np.int32)
