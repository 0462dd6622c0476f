"""The base of every group of settings, and reading them from YAML with errors that name the key."""

import reprlib
from collections.abc import Hashable
from difflib import get_close_matches
from functools import reduce
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from midrib.errors import MidribError

Length = Annotated[float, Field(ge=0)] | Literal["auto"]
Positive = Annotated[float, Field(gt=0)] | Literal["auto"]
Count = Annotated[int, Field(gt=0, lt=2**31)] | Literal["auto"]
# Far beyond any use, but a slip or a damaged file would otherwise run for ever or fill the memory.
MOST_REPEATS, MOST_NEIGHBOURS, MOST_WIDTH = 256, 16_384, 32
Repeats = Annotated[int, Field(gt=0, le=MOST_REPEATS)] | Literal["auto"]
Neighbours = Annotated[int, Field(gt=0, le=MOST_NEIGHBOURS)] | Literal["auto"]
Width = Annotated[float, Field(gt=0, le=MOST_WIDTH)] | Literal["auto"]
Share = Annotated[float, Field(ge=0, lt=1)]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, values: Any) -> Any:
        """Name an unknown key, and leave one that has no value at its default."""
        if not isinstance(values, dict):
            return values
        for key in values:
            if key not in cls.model_fields:
                raise ValueError(f"unknown setting '{key}'; {suggestion(str(key), list(cls.model_fields))}")
        return {key: value for key, value in values.items() if value is not None}


SomeSettings = TypeVar("SomeSettings", bound=Settings)


def suggestion(name: str, choices: list[str]) -> str:
    """Return the remedy for a name that is not among the choices."""
    close = get_close_matches(name.lower(), choices, n=1)
    return f"did you mean '{close[0]}'?" if close else f"choose from {', '.join(choices)}"


def parse(kind: type[SomeSettings], values: dict[str, Any], origin: object) -> SomeSettings:
    """Check the values that came from `origin`, which an error will name."""
    try:
        return kind.model_validate(values)
    except ValidationError as failure:
        error = failure.errors()[0]
        key = ".".join(part for part in error["loc"] if isinstance(part, str) and part.isidentifier())
        message = error["msg"].removeprefix("Value error, ").replace("Input should", "should")
        if error["type"] == "missing":
            message = "is required; add it"
        elif error["type"] != "value_error":
            message += f", not {reprlib.repr(error['input'])}"
        raise MidribError(": ".join(filter(None, [str(origin), key, message]))) from None


def read_yaml(path: Path) -> dict[str, Any]:
    return parse_yaml(path.read_bytes(), path)


def parse_yaml(text: str | bytes, origin: object) -> dict[str, Any]:
    try:
        values = yaml.load(text, _Loader) or {}
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise MidribError(f"{origin}: line {line}: {error.problem}; correct the YAML there") from None
    except RecursionError:
        raise MidribError(f"{origin}: is nested too deeply; look for stray brackets") from None
    except yaml.YAMLError:
        raise MidribError(f"{origin}: is not UTF-8 text; save it as that") from None
    if not isinstance(values, dict):
        raise MidribError(f"{origin}: should hold lines of 'key: value'")
    return values


def merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Return nested settings with some of them changed."""
    return base | {
        key: merged(base[key], value)
        if isinstance(value, dict) and isinstance(base.get(key), dict)
        else value
        for key, value in changes.items()
    }


def nested(key: str, value: Any) -> dict[str, Any]:
    """Return the change that a key such as `training.steps` stands for."""
    return reduce(lambda inner, name: {name: inner}, reversed(key.split(".")), value)


class _Loader(yaml.BaseLoader):
    """Leaves scalars for pydantic to convert: YAML 1.1 would read code 010 as 8, and `no` as false."""

    def construct_scalar(self, node: Any) -> Any:
        is_null = node.style is None and node.value in ("", "~", "null")
        return None if is_null else node.value

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"'{key.value}' is given twice", problem_mark=key.start_mark
                )
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)
