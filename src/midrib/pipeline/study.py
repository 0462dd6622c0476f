"""A study: variants of some experiments, each run with several seeds and compared with a baseline."""

import math
from collections import Counter
from functools import cached_property, reduce
from itertools import product
from typing import Annotated, Any, NamedTuple, Self

import yaml
from pydantic import Field, NonNegativeInt, field_validator, model_validator

from midrib.settings import Settings, merged, nested, suggestion

MOST_VARIANTS = 200

Percent = Annotated[float, Field(ge=0, le=100)]
Changes = dict[str, Any]  # nested as in an experiment's file


class Figures(Settings):
    """Scores in percent. The lists follow the publication's `classes`."""

    miou: Percent | None = None
    accuracy: Percent | None = None
    precision: Percent | None = None
    recall: Percent | None = None
    f1: Percent | None = None
    parts: list[int] = Field(default=[])
    """In each cloud."""
    class_iou: list[Percent] = Field(default=[])
    class_recall: list[Percent] = Field(default=[])
    class_accuracy: list[Percent] = Field(default=[])
    """Of each class against all the rest."""


class Publication(Settings):
    source: str
    note: str | None = None
    classes: list[str] = Field(default=[])
    figures: dict[str, Figures]
    """By variant."""

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        for name, figures in self.figures.items():
            for scores in figures.class_iou, figures.class_recall, figures.class_accuracy:
                if scores and len(scores) != len(self.classes):
                    raise ValueError(f"{name} has {len(scores)} scores for {len(self.classes)} classes")
        return self


class Variant(NamedTuple):
    name: str
    experiment: str
    changes: Changes
    baseline: str  # the variant that it is compared with, which may be itself


class Study(Settings):
    question: str | None = None
    """Heads the report."""
    experiments: list[str] = Field(min_length=1)
    cases: dict[str, Changes | None] = Field(default={})
    """Named sets of settings. Every experiment runs with each."""
    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(default={})
    """Values of settings such as `prepare.noise`. Every combination runs."""
    settings: Changes = Field(default={})
    """Changes to all variants."""
    seeds: list[NonNegativeInt] = Field(default=[0, 1, 2], min_length=1, max_length=100)
    baseline: list[str] = Field(default=[])
    """An experiment, a case or a `key=value`, or several. Each variant is compared with the one that has
    these and is otherwise like it. By default all are compared with the first."""
    published: dict[str, Publication] = Field(default={})
    """By dataset."""

    @field_validator("experiments", "seeds", "baseline", mode="before")
    @classmethod
    def _list_single_values(cls, values: Any) -> Any:
        return values if isinstance(values, list) else [values]

    @model_validator(mode="after")
    def _check_variants(self) -> Self:
        count = math.prod(map(len, [self.experiments, self.cases or [None], *self.grid.values()]))
        if count > MOST_VARIANTS:
            raise ValueError(f"has {count:,} variants, and the limit is {MOST_VARIANTS}; split the study")
        if any("seed" in (changes or {}) for changes in (self.grid, self.settings, *self.cases.values())):
            raise ValueError("sets `seed`; list them under `seeds` instead")
        values = [_label(key, value) for key, values in self.grid.items() for value in values]
        labels = [*self.experiments, *self.cases, *values]
        for twice, times in Counter([*labels, *(f"seed {seed}" for seed in self.seeds)]).items():
            if times > 1:
                raise ValueError(f"'{twice}' is given twice; keep one")
        for label in self.baseline:
            if label not in labels:
                raise ValueError(f"baseline: '{label}' is not in the study; {suggestion(label, labels)}")
        if any(len(axis.keys() & self.baseline) > 1 for axis in self._axes):
            raise ValueError("baseline: names two experiments, cases or values of one setting; keep one")
        names = [variant.name for variant in self.variants]
        for name in (name for each in self.published.values() for name in each.figures if name not in names):
            raise ValueError(f"published: '{name}' is no variant; {suggestion(name, names)}")
        return self

    @cached_property
    def variants(self) -> list[Variant]:
        axes, variants = self._axes, []
        baseline = self.baseline or [next(iter(axis)) for axis in axes]
        for labels in product(*axes):
            compared = [
                next(iter(axis.keys() & baseline), own) for axis, own in zip(axes, labels, strict=True)
            ]
            changes = reduce(merged, (axis[label] for axis, label in zip(axes, labels, strict=True)))
            variants.append(Variant(self._name(labels), labels[0], changes, self._name(compared)))
        return variants

    @property
    def _axes(self) -> list[dict[str, Changes]]:
        """Return the experiments, any cases and each setting of the grid, as changes by their labels."""
        cases = {name: changes or {} for name, changes in self.cases.items()}
        grid = [
            {_label(key, each): nested(key, each) for each in values} for key, values in self.grid.items()
        ]
        return [{name: {} for name in self.experiments}, *filter(None, [cases]), *grid]

    def _name(self, labels: list[str] | tuple[str, ...]) -> str:
        return ", ".join(labels[len(self.experiments) == 1 and len(labels) > 1 :])


def _label(key: str, value: Any) -> str:
    text = yaml.safe_dump([value], default_flow_style=True, width=math.inf, allow_unicode=True)
    return f"{key}={text.strip()[1:-1]}".replace("'", "")
