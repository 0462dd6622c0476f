"""`attribution.csv`, and a picture of it."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from midrib.evaluation.statistics import spread
from midrib.files import atomic
from midrib.pipeline.attribution import Attribution
from midrib.report.plots import plain_style
from midrib.report.spreadsheets import write_csv

_TITLES = {
    "permutation": "IoU lost when a feature is shuffled",
    "integrated_gradients": "Probability of the true class owed to a feature",
}


def write_attribution(found: list[Attribution], classes: list[str], table: Path, picture: Path) -> None:
    names = [*classes, "all"]
    found = [each._replace(values=np.c_[each.values, np.nanmean(each.values, axis=1)]) for each in found]
    rows = [
        [method, carrier, feature, name, *spread(repeats)]
        for method, carrier, feature, values in found
        for name, repeats in zip(names, values.T, strict=True)
    ]
    write_csv(table, ["method", "of", "feature", "class", "value", "std"], rows)
    with plain_style(), atomic(picture) as draft:
        _figure(found, names).savefig(draft)


def _figure(found: list[Attribution], names: list[str]) -> Figure:
    panels = {
        title: own for method, title in _TITLES.items() if (own := [a for a in found if a.method == method])
    }
    figure = Figure(
        figsize=(4.5 + 0.45 * len(names), 1.6 * len(panels) + 0.24 * len(found)), layout="constrained"
    )
    grid = figure.subplots(len(panels), squeeze=False, height_ratios=list(map(len, panels.values())))
    for axes, (title, own) in zip(grid[:, 0], panels.items(), strict=True):
        own = sorted(own, key=lambda each: -each.values[:, -1].mean())
        percents = 100 * np.array([each.values.mean(axis=0) for each in own])
        limit = max(1, np.nanmax(np.abs(percents)))
        axes.imshow(percents, aspect="auto", cmap="PiYG", vmin=-1.4 * limit, vmax=1.4 * limit)
        for row, column in np.argwhere(~np.isnan(percents)):
            axes.text(column, row, f"{percents[row, column]:z.1f}", ha="center", va="center", fontsize=8)
        axes.set_yticks(range(len(own)), [f"{each.feature} ({each.carrier})" for each in own], fontsize=9)
        axes.set_xticks(range(len(names)), names, rotation=40, ha="right", fontsize=9)
        axes.set_title(f"{title}, %", fontsize=10)
    return figure
