"""The reports' plots, as SVG."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from matplotlib import rc, rc_context
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from midrib.report.comparison import Comparison
from midrib.report.layers import PALETTE
from midrib.report.runs import Run

_GREEN, _GREY = "#2d6a4f", "#8a9590"


@contextmanager
def plain_style() -> Iterator[None]:
    """A name with dollar signs is no formula, and a figure is the same each time that it is drawn."""
    with rc_context({"text.parse_math": False, "svg.hashsalt": "midrib", "svg.fonttype": "none"}):
        rc("axes.spines", top=False, right=False)
        yield


@plain_style()
def learning_curves(runs: dict[str, list[Run]]) -> str | None:
    """Draw a line for each seed. A forest has none."""
    networks = {name: by_seed for name, by_seed in runs.items() if "loss" in by_seed[0].history[0]}
    if not networks:
        return None
    colours = [PALETTE[index % len(PALETTE)] if len(runs) > 1 else _GREEN for index in range(len(networks))]
    figure = Figure(figsize=(9, 3 + 0.11 * len(networks)), layout="constrained")
    panels = ("loss", "Training loss", 1), ("val_miou", "Validation mIoU", 100)
    for axes, (column, title, factor) in zip(figure.subplots(1, 2), panels, strict=True):
        for colour, by_seed in zip(colours, networks.values(), strict=True):
            for run in by_seed:
                steps, values = np.array([[row["step"], row[column]] for row in run.history], float).T
                axes.plot(steps, factor * values, ".-", color=colour, linewidth=1)
        axes.set(title=title, xlabel="step")
    if len(runs) > 1:
        lines = [Line2D([], [], color=colour) for colour in colours]
        figure.legend(lines, list(networks), loc="outside lower center", ncols=2, frameon=False)
    return _svg(figure)


@plain_style()
def differences(comparison: Comparison) -> str:
    """Draw each run's mIoU, and beside it each variant's difference from its baseline."""
    figure = Figure(figsize=(9, 1.1 + 0.3 * len(comparison.runs)), layout="constrained")
    of_runs, of_means = figure.subplots(1, 2, sharey=True)
    for place, variant in enumerate(comparison.runs):
        scores, found = comparison.values(variant, "miou"), comparison.difference(variant, "miou")
        of_runs.plot(100 * np.array(scores), [place] * len(scores), "o", color=_GREEN, alpha=0.55)
        mean, low, high = 100 * np.array(found, float)
        colour = _GREEN if found.is_clear else _GREY
        of_means.plot([low, high], [place, place], "|-", color=colour)
        of_means.plot(mean, place, "o", color=colour)
    of_runs.set_yticks(range(len(comparison.runs)), list(comparison.runs))
    of_runs.set(xlabel="mIoU of each seed", ylim=(len(comparison.runs) - 0.5, -0.5))
    of_means.set(xlabel="difference from the baseline, with its 95% interval")
    of_means.axvline(0, color="black", linewidth=0.8)
    for axes in of_runs, of_means:
        axes.grid(axis="y", color="#e6ebe8")
    return _svg(figure)


def _svg(figure: Figure) -> str:
    with io.StringIO() as svg:
        figure.savefig(svg, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
        return "<svg" + svg.getvalue().partition("<svg")[2]
