"""Arrow tables, which both Parquet and text pass through."""

import numpy as np
import pyarrow as pa


def to_numpy(column: pa.ChunkedArray) -> np.ndarray:
    """Return a writable array, with NaN for missing numbers and a row for each list of fixed size."""
    if pa.types.is_null(column.type):
        return np.full(len(column), np.nan)
    if pa.types.is_fixed_size_list(column.type) and not column.null_count:
        values = column.combine_chunks().flatten().to_numpy(zero_copy_only=False, writable=True)
        return values.reshape(len(column), column.type.list_size)
    return np.require(column.to_numpy(), requirements="W")
