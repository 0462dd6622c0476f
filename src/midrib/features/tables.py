"""From the stages' tables back to the types that they were made from."""

from typing import Literal

import numpy as np

from midrib.cloud import Table
from midrib.medial.atoms import Atoms, Balls
from midrib.medial.sites import Sites, atom_sites

Tables = dict[str, Table]  # by stage
Domain = Literal["surface", "atoms"]


def balls_of(tables: Tables, side: str) -> Balls:
    direction = tables["normals"]["normal"] * np.float32(1 if side == "exterior" else -1)
    medial = tables["medial"]
    return Balls(tables["prepare"]["xyz"], direction, medial[f"{side}_radius"], medial[f"{side}_touched"])


def atoms_of(tables: Tables) -> Atoms:
    return Atoms(*(balls_of(tables, side) for side in Atoms._fields))


def sites_of(tables: Tables, learn_on: Domain) -> Sites:
    return atom_sites(atoms_of(tables)) if learn_on == "atoms" else Sites(tables["prepare"]["xyz"])


def corner_of(tables: Tables) -> np.ndarray | None:
    """For a tile, return the least corner of the whole cloud, from which all its tiles lay their grids."""
    xyz = tables.get("whole", {}).get("xyz", ())
    return np.min(xyz, axis=0) if len(xyz) else None


def scales_of(tables: Tables) -> list[np.ndarray]:
    """Return the partition, and any coarser ones."""
    return list(tables["partition"].values())


def sheet_of_sites(tables: Tables, sites: Sites) -> np.ndarray:
    """Return an atom's own sheet, and a surface point's interior sheet or, failing that, its exterior one."""
    interior, exterior = (tables["sheets"][f"{side}_sheet"][sites.owners] for side in Atoms._fields)
    return np.where(interior > 0 if sites.sides is None else sites.sides < 0, interior, exterior)
