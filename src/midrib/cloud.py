"""The Cloud: what every reader returns and every writer takes."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, Literal

import numpy as np

from midrib.crs import Crs
from midrib.errors import MidribError

Table = dict[str, np.ndarray]  # named columns with a row per point
Scene = Literal["outdoor", "indoor"]

FARTHEST = 1e12  # a coordinate beyond this stands for "no data"


def has_position(xyz: np.ndarray) -> np.ndarray:
    """Tell real points from the NaN, infinite or huge ones that mark gaps in a scan."""
    inside = (xyz > -FARTHEST) & (xyz < FARTHEST)
    return inside[:, 0] & inside[:, 1] & inside[:, 2]


def rows_of(table: Table, rows: np.ndarray | slice) -> Table:
    if isinstance(rows, np.ndarray) and rows.dtype.kind in "iu":  # Taking is several times as fast.
        return {name: values.take(rows, axis=0) for name, values in table.items()}
    return {name: values[rows] for name, values in table.items()}


def joined(tables: Iterable[Table]) -> Table:
    """Lay one or more tables end to end."""
    first, *others = tables
    if not others:
        return first
    return {name: np.concatenate([table[name] for table in (first, *others)]) for name in first}


def gathered(tables: Iterable[Table], count: int) -> Table:
    """Join tables of the same types and `count` rows in all, without holding more than one of them."""
    whole: Table = {}
    start = stop = 0
    for table in tables:
        for name, values in table.items():
            if name not in whole:
                whole[name] = np.empty((count, *values.shape[1:]), values.dtype)
            stop = start + len(values)
            whole[name][start:stop] = values
        start = stop
    return whole


@dataclass(frozen=True, eq=False)
class Cloud:
    """Points in file order, with one row per point in every array.

    Attributes:
        xyz: (n, 3) float64 in the file's own units. Rows that are not finite stay in place.
        channels: what the sensor measured, each float32 and only where the file has it: `rgb` (n, 3) from
            0 to 1, `normal` (n, 3), and `intensity`, `return_number` and `number_of_returns` as stored.
        labels: the file's own class codes, int64.
        instances: the file's own object ids, int64.
        extras: every other attribute, under its own name and type.
        crs: the file's coordinate reference system, if it has one that can be read.
    """

    xyz: np.ndarray
    channels: dict[str, np.ndarray] = field(default_factory=dict)
    labels: np.ndarray | None = None
    instances: np.ndarray | None = None
    extras: dict[str, np.ndarray] = field(default_factory=dict)
    crs: Crs | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "xyz", np.asarray(self.xyz, np.float64))
        if self.xyz.ndim != 2 or self.xyz.shape[1] != 3:
            raise MidribError(f"xyz must have the shape (n, 3), not {self.xyz.shape}")
        arrays = {**self.channels, **self.extras, "labels": self.labels, "instances": self.instances}
        for name, values in arrays.items():
            if values is not None and len(values) != len(self):
                raise MidribError(f"{name} has {len(values)} rows, but the cloud has {len(self)} points")

    def __len__(self) -> int:
        return len(self.xyz)

    def __getitem__(self, rows: np.ndarray | slice) -> "Cloud":
        """Return the points picked by indices, a mask or a slice."""
        return Cloud(
            self.xyz[rows],
            rows_of(self.channels, rows),
            None if self.labels is None else self.labels[rows],
            None if self.instances is None else self.instances[rows],
            rows_of(self.extras, rows),
            self.crs,
        )

    def to_arrow(self) -> Any:
        """Return a `pyarrow.Table` with the columns that a Parquet file would have."""
        return import_module("midrib.io.arrow").from_cloud(self)

    @staticmethod
    def from_arrow(table: Any) -> "Cloud":
        """Take a `pyarrow.Table`, or a data frame that converts to one, by the names of its columns."""
        return import_module("midrib.io.arrow").as_cloud(table)

    def to_open3d(self, *, tensor: bool = False) -> Any:
        """Return an Open3D `PointCloud`. Only the `tensor` kind holds more than colour and normals."""
        return import_module("midrib.io.open3d_clouds").from_cloud(self, tensor)

    @staticmethod
    def from_open3d(points: Any) -> "Cloud":
        """Take an Open3D `PointCloud` of either kind."""
        return import_module("midrib.io.open3d_clouds").as_cloud(points)
