"""Stage results on disk: a folder per shard, with a Parquet file per cloud and the settings beside them."""

import json
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from midrib.cloud import Table
from midrib.files import atomic
from midrib.io.arrow import to_numpy


def write_table(folder: Path, cloud: str, table: Table) -> None:
    columns = {
        name: values
        if values.ndim == 1
        else pa.FixedSizeListArray.from_arrays(values.ravel(), values.shape[1])
        for name, values in table.items()
    }
    with atomic(folder / f"{cloud}.parquet") as draft:
        pq.write_table(pa.table(columns), draft, use_dictionary=False, write_statistics=False)


def read_table(folder: Path, cloud: str) -> Table:
    with pq.ParquetFile(folder / f"{cloud}.parquet") as file:
        table = file.read()
    return {name: to_numpy(table[name]) for name in table.column_names}


def clouds_in(folder: Path) -> list[str]:
    return sorted(path.stem for path in folder.glob("*.parquet"))


def write_json(path: Path, values: Any) -> None:
    with atomic(path) as draft:
        draft.write_text(json.dumps(values, indent=2) + "\n")
