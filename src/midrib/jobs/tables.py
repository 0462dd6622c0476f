"""Stage results on disk: a folder per shard, with a Parquet file per cloud and the settings beside them."""

import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from midrib.cloud import Table, gathered, rows_of
from midrib.files import atomic
from midrib.io.arrow import to_numpy
from midrib.io.fields import length_of
from midrib.io.scans import chunk_rows


@contextmanager
def table_writer(folder: Path, cloud: str) -> Iterator[Callable[[Table], None]]:
    """Yield a function that adds rows. It must be called at least once."""
    with atomic(folder / f"{cloud}.parquet") as draft, ExitStack() as stack:
        writer = None

        def add(table: Table) -> None:
            nonlocal writer
            rows = pa.table({name: _column(values) for name, values in table.items()})
            writer = writer or stack.enter_context(
                pq.ParquetWriter(draft, rows.schema, use_dictionary=False, write_statistics=False)
            )
            writer.write_table(rows)

        yield add


def write_table(folder: Path, cloud: str, table: Table) -> None:
    with table_writer(folder, cloud) as add:
        for rows in chunk_rows(length_of(table)):
            add(rows_of(table, rows))


def read_table(folder: Path, cloud: str, columns: list[str] | None = None) -> Table:
    """Read a group of rows at a time, since Arrow's own copy would double the memory."""
    with pq.ParquetFile(folder / f"{cloud}.parquet") as file:
        groups = (file.read_row_group(index, columns) for index in range(file.num_row_groups))
        tables = ({name: to_numpy(group[name]) for name in group.column_names} for group in groups)
        return gathered(tables, file.metadata.num_rows)


def clouds_in(folder: Path) -> list[str]:
    return sorted(path.stem for path in folder.glob("*.parquet"))


def clouds_of(folders: dict[str, list[str]]) -> Iterator[tuple[str, dict[str, Table]]]:
    """Yield each cloud's name and tables, from every stage's folder of each shard."""
    for shard in zip(*folders.values(), strict=True):
        for cloud in clouds_in(Path(shard[0])):
            yield (
                cloud,
                {
                    stage: read_table(Path(folder), cloud)
                    for stage, folder in zip(folders, shard, strict=True)
                },
            )


def of_split(inputs: dict[str, Any], split: str) -> dict[str, list[str]]:
    """Return a job's inputs that are named `<split>_<stage>`, by stage."""
    prefix = f"{split}_"
    return {name.removeprefix(prefix): inputs[name] for name in inputs if name.startswith(prefix)}


def write_json(path: Path, values: Any) -> None:
    with atomic(path) as draft:
        draft.write_text(json.dumps(values, indent=2) + "\n")


def _column(values: np.ndarray) -> Any:
    return values if values.ndim == 1 else pa.FixedSizeListArray.from_arrays(values.ravel(), values.shape[1])
