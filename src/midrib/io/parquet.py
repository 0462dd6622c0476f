"""Parquet, through pyarrow."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from midrib.io.arrow import to_numpy
from midrib.io.fields import XYZ, Fields


class ParquetScan:
    def __init__(self, table: pa.Table) -> None:
        self.table = table
        self.fields = {name: to_numpy(table[name]) for name in table.column_names}
        if "xyz" in self.fields and self.fields["xyz"].shape[1:] == (3,):  # GeoParquet from PDAL
            self.fields.update(zip(XYZ, self.fields.pop("xyz").T, strict=True))

    def save_with(self, changes: Fields, path: Path) -> None:
        table = self.table
        for name, values in changes.items():
            column = pa.array(values)
            if name in table.column_names:
                index = table.column_names.index(name)
                table = table.set_column(index, table.field(index).with_type(column.type), column)
            else:
                table = table.append_column(name, column)
        pq.write_table(table, path)


def load(path: Path, columns: Sequence[str] | None) -> ParquetScan:
    with pq.ParquetFile(path) as file:
        return ParquetScan(file.read())


def save(fields: Fields, path: Path) -> None:
    pq.write_table(pa.table(fields), path)
