"""A row for each edge of the sheets' adjacency graph, then for each of their flip graph."""

import numpy as np

from midrib.cloud import Table, joined
from midrib.features.tables import Tables, atoms_of
from midrib.medial.graphs import adjacency_graph, flip_graph
from midrib.medial.sheets import Sheets


def run(tables: Tables) -> Table:
    sheets = Sheets(*(tables["sheets"][f"{side}_sheet"] for side in Sheets._fields))
    graphs = {False: adjacency_graph(atoms_of(tables), sheets), True: flip_graph(sheets)}
    return joined(
        {"sheets": edges, "count": counts, "is_flip": np.full(len(edges), is_flip)}
        for is_flip, (edges, counts) in graphs.items()
    )
