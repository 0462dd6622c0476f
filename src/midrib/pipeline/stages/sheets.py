"""The sheet of each ball, and its cluster of overlapping balls. 0 stands for none."""

from typing import Any

from midrib.cloud import Table
from midrib.features.tables import Tables, atoms_of
from midrib.medial.sheets import Method, medial_sheets


def run(tables: Tables, *, method: Method, **settings: Any) -> Table:
    atoms = atoms_of(tables)
    methods: dict[str, Method] = {"sheet": method, "cluster": "overlap"}
    return {
        f"{side}_{column}": ids
        for column, each in methods.items()
        for side, ids in medial_sheets(atoms, each, **settings)._asdict().items()
    }
