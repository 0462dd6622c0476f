"""The sheet of each ball, and its cluster of overlapping balls. 0 stands for none."""

from typing import Any

from midrib.cloud import Table
from midrib.features.tables import Tables, atoms_of
from midrib.medial.sheets import Method, medial_sheets, nearest_atoms


def run(tables: Tables, *, method: Method, k: int, **settings: Any) -> Table:
    atoms = atoms_of(tables)
    nearest = nearest_atoms(atoms, k)
    methods: dict[str, Method] = {"sheet": method, "cluster": "overlap"}
    return {
        f"{side}_{column}": ids
        for column, each in methods.items()
        for side, ids in medial_sheets(atoms, each, nearest=nearest, **settings)._asdict().items()
    }
