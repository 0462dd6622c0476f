"""Tables put aside under keys: in memory at first, then in a file that vanishes with the process."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from pathlib import Path
from tempfile import SpooledTemporaryFile, gettempdir

import numpy as np

from midrib.cloud import Table
from midrib.io.failures import writing

_IN_MEMORY_BYTES = 256 << 20

_Layout = dict[str, tuple[tuple[int, ...], np.dtype]]


class Buckets:
    def __init__(self, folder: Path | None) -> None:
        self._folder = folder or Path(gettempdir())
        self._file = SpooledTemporaryFile(_IN_MEMORY_BYTES, dir=str(self._folder))  # noqa: SIM115
        self._index: dict[Hashable, list[tuple[int, _Layout]]] = defaultdict(list)

    def add(self, key: Hashable, table: Table) -> None:
        with writing(self._folder):
            layout = {name: (values.shape, values.dtype) for name, values in table.items()}
            self._index[key].append((self._file.seek(0, 2), layout))
            for values in table.values():
                self._file.write(values.ravel().view(np.uint8).data)

    def tables(self, key: Hashable) -> Iterator[Table]:
        """Yield what was added under a key, in order."""
        for position, layout in self._index[key]:
            table = {name: np.empty(shape, dtype) for name, (shape, dtype) in layout.items()}
            self._file.seek(position)
            for values in table.values():
                self._file.readinto(values.ravel().view(np.uint8).data)
            yield table

    def close(self) -> None:
        self._file.close()
