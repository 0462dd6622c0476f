"""Which features a forest splits on at each depth, after Rigotto's Figure 7.3."""

from pathlib import Path

import numpy as np
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure

from midrib.features.regions import region_columns
from midrib.files import atomic
from midrib.models.forest.trees import Forest, uses_by_depth
from midrib.models.settings import ENTANGLED_TESTS, ForestSettings
from midrib.pipeline.model_file import read_model
from midrib.report.spreadsheets import write_csv


def write_feature_use(model: Path, table: Path, picture: Path) -> None:
    card, arrays = read_model(model)
    settings = card.recipe.model
    assert isinstance(settings, ForestSettings)
    unary = region_columns([*settings.regions], settings.features)
    names = [*unary, *ENTANGLED_TESTS]
    counts = uses_by_depth(Forest(*(arrays[name] for name in Forest._fields)), len(unary))
    write_csv(table, ["depth", *names], [[depth, *row] for depth, row in enumerate(counts.tolist())])

    figure = Figure(figsize=(8, 1.2 + 0.17 * len(names)), layout="constrained")
    axes = figure.subplots()
    shares = 100 * counts / counts.sum(axis=1, keepdims=True) if len(counts) else np.zeros((1, len(names)))
    image = axes.imshow(shares.T, aspect="auto", cmap="Greens", norm=PowerNorm(0.5))
    axes.set_yticks(range(len(names)), names, fontsize=8)
    axes.set(xlabel="depth", xticks=range(0, len(shares), 2))
    axes.axhline(len(unary) - 0.5, color="black", linewidth=0.8)
    figure.colorbar(image, label="% of the splits at that depth", aspect=50)
    with atomic(picture) as draft:
        figure.savefig(draft)
