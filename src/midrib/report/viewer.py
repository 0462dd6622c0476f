"""What `viewer.html` draws: one set of points, and for each model the ways to colour them."""

import base64
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from midrib.io.fields import CONFIDENCE, INSTANCE
from midrib.pipeline.stages import stages_for
from midrib.report.layers import Layer, by_error, by_group, by_name, by_radius, by_value
from midrib.report.runs import Run

_MOST_MODELS = 16  # each adds up to a megabyte


def viewer_data(runs: dict[str, Run]) -> dict[str, Any]:
    """Layers that models have in common are stored once."""
    xyz, colourings, models = next(iter(runs.values())).excerpt["xyz"], dict[str, int](), []
    for model, run in list(runs.items())[:_MOST_MODELS]:
        layers = [
            {
                "name": name,
                "caption": caption,
                "colours": colourings.setdefault(
                    _packed((255 * layer.colours).round(), "u1"), len(colourings)
                ),
                "legend": [
                    [text, "#" + bytes(round(255 * c) for c in colour).hex()]
                    for text, colour in layer.legend.items()
                ],
            }
            for name, layer, caption in layers_of(run)
        ]
        models.append({"name": model, "layers": layers})
    return {
        "xyz": _packed(xyz - np.median(xyz, axis=0), "<f4"),
        "colourings": [*colourings],
        "models": models,
    }


def layers_of(run: Run) -> Iterator[tuple[str, Layer, str]]:
    """Yield each layer with its name and a caption."""
    points, names, recipe = run.excerpt, list(run.card.classes), run.card.recipe
    xyz, truth, guess = points["xyz"], points["truth"], points["predicted"]
    if "rgb" in points:
        yield "colour", Layer(xyz, np.nan_to_num(points["rgb"]).clip(0, 1), {}), ""
    elif "intensity" in points:
        yield (
            "colour",
            by_value(xyz, points["intensity"]),
            "The cloud has no colour, so this is its intensity.",
        )
    else:
        yield "colour", by_value(xyz, xyz[:, 2]), "The cloud has no colour, so this is its height."
    yield "truth", by_name(xyz, truth, names), "Pale points are in no class."
    yield "prediction", by_name(xyz, guess, names), ""
    yield "errors", by_error(xyz, guess, truth, truth >= 0), "The share is that of the points shown."
    yield "confidence", by_value(xyz, points[CONFIDENCE]), "The probability of the predicted class."
    if INSTANCE in points:
        yield "instances", by_group(xyz, points[INSTANCE]), "A colour for each object that was found."
    if "part" not in points:  # Preparation left nothing.
        return

    def unless_used(stage: str) -> str:
        return "" if stage in stages_for(recipe) else " This model does not use them."

    for name, side in ("medial radius", "interior"), ("exterior radius", "exterior"):
        caption = f"The radii of the {side} medial balls, in metres.{unless_used('medial')}"
        yield name, by_radius(xyz, points[f"{side}_radius"]), caption
    caption = f"The medial sheets that the points' balls are in.{unless_used('sheets')}"
    yield "sheets", by_group(xyz, points["sheet"]), caption
    kind = "The parts of the model's partition" if recipe.has_partition else "Merged supervoxels"
    yield "parts", by_group(xyz, points["part"] + 1), f"{kind}.{unless_used('partition')}"


def _packed(array: np.ndarray, dtype: str) -> str:
    """Lay the columns end to end."""
    return base64.b64encode(zlib.compress(array.T.astype(dtype).tobytes())).decode()
