"""What `dataset.yaml` says about a dataset."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import (
    AfterValidator,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from midrib.cloud import Scene
from midrib.settings import Settings

Split = Literal["train", "val", "test"]
SPLITS: tuple[Split, ...] = "train", "val", "test"

_METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "ft": 0.3048, "us_ft": 1200 / 3937}


def _check_classes(classes: dict[str, list[int]]) -> dict[str, list[int]]:
    owners: dict[int, str] = {}
    for name, codes in classes.items():
        if name == "all":
            raise ValueError("'all' names the last row of metrics.csv; call the class otherwise")
        if not codes:
            raise ValueError(f"{name}: has no codes; give it one or remove it")
        for code in codes:
            if owners.setdefault(code, name) != name:
                raise ValueError(f"code {code} is in both {owners[code]} and {name}; keep one")
    return classes


Code = Annotated[int, Field(ge=-(2**63), lt=2**63)]
Classes = Annotated[dict[str, list[Code]], Field(min_length=2), AfterValidator(_check_classes)]


class Frame(Settings):
    """How a file's coordinates become metres with z up."""

    units: PositiveFloat | Literal["degrees"] | None = None
    """`m`, `cm`, `mm`, `ft`, `us_ft`, `degrees`, or the metres in one unit, whatever a file's CRS says."""
    up: Literal["x", "y", "z", "-x", "-y", "-z", "auto"] | None = None
    """The axis that points up, if it is not z. `auto` finds the direction in each whole room or town."""

    @field_validator("units", mode="before")
    @classmethod
    def _convert_names(cls, units: Any) -> Any:
        if isinstance(units, str) and units[:1].isalpha() and units not in (*_METRES, "degrees"):
            raise ValueError(
                f"should be one of {', '.join(_METRES)}, degrees, or a number of metres, not '{units}'"
            )
        return _METRES.get(units, units) if isinstance(units, str) else units


class Reading(Frame):
    """How a dataset's files are read."""

    label_field: str | None = None
    """The field of class codes, if it is not `classification`, `label` or `class`."""
    instance_field: str | None = None
    """The field of object ids, if it is not `instance`."""
    columns: list[str] | None = None
    """The columns of text files, in order; `_` skips one."""
    default_columns: list[str] | None = None
    """The same, but only for text files without a header that names their labels."""
    part_codes: dict[str, int] | None = None
    """For clouds that are folders of `<name>_<k>.txt`, one file an object: the class code of each name."""


class Splits(Settings):
    train: list[str] = Field(default=["train/**/*"])
    val: list[str] = Field(default=["val/**/*"])
    test: list[str] = Field(default=["test/**/*"])


class Simulation(Settings):
    scene: Literal["town", "room"]
    train: PositiveInt
    val: NonNegativeInt
    test: PositiveInt


class Description(Reading):
    scene: Scene = "outdoor"
    """Decides how normals are oriented and how the ground is found."""
    classes: Classes
    """Each class's name and the file codes merged into it. The first is written back; others are ignored."""
    weights: dict[str, PositiveFloat] = Field(default={})
    """Factors on some classes' training weights."""
    splits: Splits = Splits()
    """Glob patterns for `train`, `val` and `test`, within the dataset's folder."""
    spacing: PositiveFloat | None = None
    """The point spacing in metres, instead of the measured one."""
    source: str | None = None
    """Where the files come from; shown when they are missing, and in reports."""
    simulated: Simulation | None = None
    """Generate the clouds instead: a `scene`, and how many for each split."""

    @field_validator("classes", mode="before")
    @classmethod
    def _list_single_codes(cls, classes: Any) -> Any:
        if not isinstance(classes, dict):
            return classes
        return {name: codes if isinstance(codes, list) else [codes] for name, codes in classes.items()}

    @model_validator(mode="after")
    def _check_weights(self) -> Self:
        for name in self.weights.keys() - self.classes.keys():
            raise ValueError(f"weights: '{name}' is not a class; choose from {', '.join(self.classes)}")
        return self

    @property
    def reading(self) -> Reading:
        return Reading(**self.model_dump(include=set(Reading.model_fields)))


def class_indices(codes: np.ndarray, classes: dict[str, list[int]]) -> np.ndarray:
    """Return the index of each code's class, or -1."""
    indices = np.full(len(codes), -1, np.int32)
    for index, members in enumerate(classes.values()):
        indices[np.isin(codes, members)] = index
    return indices
