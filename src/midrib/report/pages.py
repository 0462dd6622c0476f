"""The reports. Each is one HTML file that needs no network."""

from pathlib import Path
from typing import Any

import numpy as np
import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from midrib.files import atomic
from midrib.pipeline.model_file import Card
from midrib.report.comparison import CLASS_SCORES, PUBLISHED, Comparison
from midrib.report.plots import differences, learning_curves
from midrib.report.runs import Origin, Run
from midrib.report.summary import percent, signed
from midrib.report.viewer import viewer_data


def write_experiment_page(path: Path, name: str, origin: Origin, run: Run) -> None:
    _write(path, "experiment.html", {name: [run]}, name=name, origin=origin, run=run, metrics=run.metrics)


def write_study_page(path: Path, name: str, origin: Origin, comparison: Comparison) -> None:
    _write(
        path,
        "study.html",
        comparison.runs,
        name=name,
        origin=origin,
        comparison=comparison,
        differences=differences(comparison),
        published_scores=PUBLISHED,
        class_scores=CLASS_SCORES,
    )


def _write(path: Path, template: str, runs: dict[str, list[Run]], **values: Any) -> None:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    environment.filters |= {
        "percent": percent,
        "signed": signed,
        "count": lambda number: "–" if number is None else f"{float(number):,.0f}",
        "settings": _settings,
        "pooled_confusion": lambda runs: np.sum([run.confusion for run in runs], axis=0),
    }
    firsts = {name: by_seed[0] for name, by_seed in runs.items()}
    page = environment.get_template(template).render(
        **values,
        curves=learning_curves(runs),
        shown=next(iter(firsts.values())).shown,
        viewer=viewer_data(firsts),
        plotly=get_plotlyjs(),
    )
    with atomic(path) as draft:
        draft.write_text(page, encoding="utf-8")


def _settings(card: Card) -> str:
    values = card.model_dump(mode="json", exclude_unset=True)
    return yaml.safe_dump(values, sort_keys=False, default_flow_style=None, allow_unicode=True)
