"""Parquet, through pyarrow."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from midrib.crs import Crs
from midrib.io import scans
from midrib.io.arrow import fields_of
from midrib.io.fields import Fields
from midrib.io.scans import Changes, Scan


class ParquetScan(Scan):
    def __init__(self, path: Path) -> None:
        self.path, self.count = path, pq.read_metadata(path).num_rows

    def chunks(self) -> Iterator[Fields]:
        return map(fields_of, self._tables())

    def save_with(self, changes: Changes, path: Path) -> None:
        empty = {name: values[:0] for name, values in changes.examples.items()}
        schema = _changed(pq.read_schema(self.path).empty_table(), empty).schema
        with pq.ParquetWriter(path, schema) as writer:
            for table in self._tables():
                writer.write_table(_changed(table, changes.of(fields_of(table))))

    def _tables(self) -> Iterator[pa.Table]:
        with pq.ParquetFile(self.path, pre_buffer=False, buffer_size=1 << 20) as file:
            if not self.count:
                yield file.schema_arrow.empty_table()
            yield from map(pa.table, file.iter_batches(scans.CHUNK_POINTS))


def load(path: Path, columns: Sequence[str] | None) -> ParquetScan:
    return ParquetScan(path)


def save(fields: Fields, path: Path, crs: Crs | None) -> None:
    pq.write_table(pa.table(fields), path)


def _changed(table: pa.Table, changes: Fields) -> pa.Table:
    for name, values in changes.items():
        column = pa.array(values)
        if name in table.column_names:
            index = table.column_names.index(name)
            table = table.set_column(index, table.field(index).with_type(column.type), column)
        else:
            table = table.append_column(name, column)
    return table
