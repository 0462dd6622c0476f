"""An experiment's report: one HTML file that needs no network."""

import io
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from matplotlib import rc_context
from matplotlib.figure import Figure

from midrib.report.summary import percent


class Results(NamedTuple):
    dataset: str
    experiment: str
    simulated: bool
    source: str | None
    card: dict[str, Any]
    metrics: list[dict[str, Any]]
    confusion: np.ndarray
    calibration_error: float
    history: list[dict[str, str]]
    instances: list[dict[str, str]]


def render(results: Results) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    environment.filters["percent"] = percent
    return environment.get_template("page.html").render(
        **results._asdict(),
        shares=results.confusion / np.maximum(results.confusion.sum(axis=1, keepdims=True), 1),
        curves=_learning_curves(results.history) if "loss" in results.history[0] else None,
        settings=yaml.safe_dump(results.card, sort_keys=False, default_flow_style=None, allow_unicode=True),
    )


def _learning_curves(history: list[dict[str, str]]) -> str:
    figure = Figure(figsize=(8, 2.6), layout="constrained")
    titles = {"loss": "Training loss", "val_miou": "Validation mIoU"}
    for axes, (column, title) in zip(figure.subplots(1, 2), titles.items(), strict=True):
        axes.plot(
            [int(row["step"]) for row in history],
            [float(row[column]) for row in history],
            "o-",
            color="#2d6a4f",
        )
        axes.set(title=title, xlabel="step")
        axes.spines[["top", "right"]].set_visible(False)
    with io.StringIO() as svg, rc_context({"svg.hashsalt": "midrib"}):
        figure.savefig(svg, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
        return "<svg" + svg.getvalue().partition("<svg")[2]
