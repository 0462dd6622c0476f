"""Ways to colour a cloud, for a viewer."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from matplotlib import colormaps

_GREY, _RED, _PALE = (0.75, 0.75, 0.75), (0.85, 0.1, 0.1), (0.93, 0.93, 0.85)
PALETTE = np.concatenate([colormaps["tab20"](np.arange(start, 20, 2))[:, :3] for start in (0, 1)])

Colour = tuple[float, ...]


class Layer(NamedTuple):
    xyz: np.ndarray
    colours: np.ndarray  # (n, 3) from 0 to 1
    legend: dict[str, Colour]


def by_class(xyz: np.ndarray, codes: np.ndarray, names: dict[int, str]) -> Layer:
    """A code has the same colour in every cloud."""
    found = np.unique(codes)[: len(PALETTE)].tolist()
    legend = {f"{code} {names.get(code, '')}".strip(): tuple(PALETTE[code % len(PALETTE)]) for code in found}
    return Layer(xyz, PALETTE[codes % len(PALETTE)], legend)


def by_name(xyz: np.ndarray, indices: np.ndarray, names: list[str]) -> Layer:
    """An index of -1 is in no class."""
    colours = np.array([*PALETTE[np.arange(len(names)) % len(PALETTE)], _PALE])
    return Layer(xyz, colours[indices], dict(zip(names, map(tuple, colours), strict=False)))


def by_group(xyz: np.ndarray, ids: np.ndarray) -> Layer:
    """Give each group a colour at random. An id of 0 is in none."""
    groups = np.unique(ids, return_inverse=True)[1]
    colours = np.random.default_rng(0).uniform(0.1, 0.9, (len(ids), 3))[groups]
    return Layer(xyz, np.where(ids[:, None] > 0, colours, _PALE), {})


def by_radius(xyz: np.ndarray, radii: np.ndarray) -> Layer:
    """On a logarithmic scale, since most balls are small."""
    return by_value(xyz, np.log(radii.clip(1e-9)), np.exp)


def by_value(xyz: np.ndarray, values: np.ndarray, shown_as: Callable[[float], float] = float) -> Layer:
    known = np.isfinite(values)
    low, high = np.percentile(values[known].astype(float), [2, 98]) if known.any() else (0, 1)
    ramp = colormaps["viridis"]
    colours = np.where(known[:, None], ramp(np.clip((values - low) / (high - low or 1), 0, 1))[:, :3], _GREY)
    return Layer(
        xyz, colours, {f"{shown_as(low):.4g}": ramp(0.0)[:3], f"{shown_as(high):.4g}": ramp(1.0)[:3]}
    )


def by_error(xyz: np.ndarray, guess: np.ndarray, truth: np.ndarray, scored: np.ndarray) -> Layer:
    wrong = scored & (guess != truth)
    colours = np.array([_PALE, _GREY, _RED])[scored.astype(int) + wrong]
    share = wrong.sum() / max(scored.sum(), 1)
    return Layer(xyz, colours, {f"wrong ({share:.1%})": _RED, "right": _GREY, "not scored": _PALE})


def beside_surface(layer: Layer, surface: np.ndarray) -> Layer:
    """Add the surface in grey, thinly enough that what lies behind it shows."""
    sparse = surface[::8]
    colours = np.concatenate([layer.colours, np.broadcast_to(_GREY, sparse.shape)])
    return Layer(np.concatenate([layer.xyz, sparse]), colours, layer.legend | {"surface": _GREY})
