"""Arrow tables, which Parquet and text pass through."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from midrib.cloud import Cloud
from midrib.io.fields import Fields, unpack_triples
from midrib.io.mapping import to_cloud, to_fields


def to_numpy(column: pa.ChunkedArray) -> np.ndarray:
    """Return a writable array, with NaN for missing numbers and a row for each list of fixed size."""
    if pa.types.is_null(column.type):
        return np.full(len(column), np.nan)
    if pa.types.is_fixed_size_list(column.type) and not column.null_count:
        values = column.combine_chunks().flatten().to_numpy(zero_copy_only=False, writable=True)
        return values.reshape(len(column), column.type.list_size)
    if pa.types.is_primitive(column.type) and column.num_chunks:  # with one copy, not Arrow's and then ours
        return np.concatenate([chunk.to_numpy(zero_copy_only=False) for chunk in column.chunks])
    return np.require(column.to_numpy(), requirements="W")


def fields_of(table: pa.Table) -> Fields:
    return unpack_triples({name: to_numpy(table[name]) for name in table.column_names})


def as_cloud(table: Any) -> Cloud:
    return to_cloud(fields_of(pa.table(table)))


def from_cloud(cloud: Cloud) -> pa.Table:
    return pa.table(to_fields(cloud))


def write_rows(preamble: list[str], cells: list[pa.Array], delimiter: str, path: Path) -> None:
    # pyarrow quotes either every string or none, and here numbers may be strings.
    awkward = f'["\n{delimiter}]' + ("|^$" if delimiter == " " else "")
    strings = [column for column in cells if column.type == pa.string()]
    quote = any(pc.any(pc.match_substring_regex(column, awkward)).as_py() for column in strings)
    options = csv.WriteOptions(
        include_header=False, delimiter=delimiter, quoting_style="needed" if quote else "none"
    )
    with path.open("wb") as file:
        file.write("".join(f"{line}\n" for line in preamble).encode())
        csv.write_csv(pa.table(cells, names=[""] * len(cells)), file, options)
