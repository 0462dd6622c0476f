"""Fields are a file's attributes as it stores them. This module knows what their names mean."""

import logging
import re
from collections.abc import Iterable

import numpy as np
from numpy.typing import DTypeLike

Fields = dict[str, np.ndarray]

XYZ = ("x", "y", "z")
RGB = ("red", "green", "blue")
NORMAL = ("nx", "ny", "nz")
SCALAR_CHANNELS = ("intensity", "return_number", "number_of_returns")
LABEL = "classification"
INSTANCE = "instance"
CONFIDENCE = "confidence"
WITHHELD = "withheld"

# The name that is written, then the others that are read, in order of preference.
ALIASES = {
    "x": ("easting",),
    "y": ("northing",),
    "z": ("elevation", "height"),
    "red": ("r", "diffuse_red", "rf"),
    "green": ("g", "diffuse_green", "gf"),
    "blue": ("b", "diffuse_blue", "bf"),
    "nx": ("normal_x",),
    "ny": ("normal_y",),
    "nz": ("normal_z",),
    "intensity": ("i",),
    LABEL: ("label", "class", "labels", "semantic", "semantic_label", "class_id"),
    INSTANCE: ("instance_id", "instances", "instance_label"),
}
# Names of arrays that hold three fields side by side.
TRIPLES = {
    XYZ: ("xyz", "points", "positions", "pos", "coord", "coords"),
    RGB: ("rgb", "color", "colors", "colour", "colours"),
    NORMAL: ("normal", "normals"),
}
_RECORDS_AT_ONCE = 8192

log = logging.getLogger(__name__)


def key(name: str) -> str:
    """Reduce a name to what matters: `scalar_Return Number` is `return_number`, and `X (m)` is `x`."""
    return re.sub(r"^scalar_|[(\[][^\d)\]]*[)\]]$|[\s_]", "", name.strip().lower())


def find(names: Iterable[str], wanted: str) -> str | None:
    """Return the stored spelling of a name, if it is there."""
    matches = [name for name in names if key(name) == key(wanted)]
    return wanted if wanted in matches else next(iter(matches), None)


def recognise(names: Iterable[str], role: str) -> str | None:
    """Return the field that plays a role, under any of its usual names."""
    return next(filter(None, (find(names, alias) for alias in (role, *ALIASES.get(role, ())))), None)


def unpack_triples(fields: Fields) -> Fields:
    """Give each field of a triple its own name, and take (n, 1) arrays for plain columns."""
    unpacked = {name: values[:, 0] if values.shape[1:] == (1,) else values for name, values in fields.items()}
    for roles, aliases in TRIPLES.items():
        triples = [
            name for name, values in fields.items() if key(name) in aliases and values.shape[1:] == (3,)
        ]
        if triples and not recognise(fields, roles[0]):
            unpacked.update(zip(roles, unpacked.pop(triples[0]).T, strict=True))
    return unpacked


def length_of(fields: Fields) -> int:
    return len(next(iter(fields.values()), ()))


def records_of(columns: list[np.ndarray], dtype: DTypeLike) -> np.ndarray:
    """Interleave columns, a few rows at a time so that the records stay in the processor's cache."""
    records = np.empty(len(columns[0]), dtype)
    for start in range(0, len(records), _RECORDS_AT_ONCE):
        rows = slice(start, start + _RECORDS_AT_ONCE)
        for name, column in zip(records.dtype.names or (), columns, strict=True):
            records[name][rows] = column[rows]
    return records


def is_numeric(values: np.ndarray) -> bool:
    return values.dtype.kind in "biuf"


def fits(values: np.ndarray, dtype: DTypeLike) -> bool:
    """Tell whether a type holds these values exactly."""
    with np.errstate(invalid="ignore", over="ignore"):
        return np.array_equal(values.astype(dtype), values)


def leave_out(fields: Fields, names: list[str]) -> Fields:
    """Drop, with a warning, the fields that a format cannot hold."""
    if names:
        log.warning("Left out %s, which this format cannot hold; Parquet can", ", ".join(names))
    return {name: values for name, values in fields.items() if name not in names}


def numbers_only(fields: Fields) -> Fields:
    kept = leave_out(fields, [name for name, values in fields.items() if not is_numeric(values)])
    return {name: values.view(np.uint8) if values.dtype == bool else values for name, values in kept.items()}
