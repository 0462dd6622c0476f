"""The places that a model learns on: the surface's points, or the centres of their balls."""

from typing import NamedTuple

import numpy as np

from midrib.medial.atoms import Atoms

INTERIOR, BARE, EXTERIOR = -1, 0, 1


class Sites(NamedTuple):
    """Every point of the surface owns one site or two."""

    xyz: np.ndarray
    owners: np.ndarray | slice = slice(None)
    sides: np.ndarray | None = None  # of atoms only

    def carried_back(self, values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """From a row for each site of the `wanted` points, return each such point's mean."""
        if isinstance(self.owners, slice):
            return values
        owners = (np.cumsum(wanted) - 1)[self.owners[wanted[self.owners]]]
        totals = np.zeros((np.count_nonzero(wanted), values.shape[1]), np.float32)
        np.add.at(totals, owners, values)
        return totals / np.bincount(owners).astype(np.float32)[:, None]


def atom_sites(atoms: Atoms) -> Sites:
    """Return the valid balls, interior ones first, and then each point that has none, standing for itself."""
    interior, exterior = atoms
    bare = ~(interior.valid | exterior.valid)
    owners = [np.flatnonzero(mask) for mask in (interior.valid, exterior.valid, bare)]
    places = interior.centre, exterior.centre, interior.xyz
    return Sites(
        np.concatenate([xyz[rows] for xyz, rows in zip(places, owners, strict=True)]),
        np.concatenate(owners),
        np.repeat(np.array([INTERIOR, EXTERIOR, BARE], np.int8), list(map(len, owners))),
    )
