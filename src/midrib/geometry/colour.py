"""Colours, and how different they look."""

import numpy as np

from midrib.errors import MidribError

_OVERSHOOT = 0.5  # resampled colours stray a little beyond their range
_SRGB_TO_XYZ = np.array(
    [[0.4124564, 0.3575761, 0.1804375], [0.2126729, 0.7151522, 0.0721750], [0.0193339, 0.1191920, 0.9503041]]
)
_KNEE = 6 / 29


def as_rgb(rgb: np.ndarray) -> np.ndarray:
    """Return contiguous float32 colours from 0 to 1. Integers are taken to run to 255."""
    rgb = np.asarray(rgb)
    if rgb.shape[1:] != (3,) or rgb.dtype.kind not in "iuf":
        raise MidribError(f"rgb must be numbers of the shape (n, 3), not {rgb.dtype} {rgb.shape}")
    scaled = np.require(rgb if rgb.dtype.kind == "f" else rgb / np.float32(255), np.float32, ["C", "W"])
    if not -_OVERSHOOT <= scaled.min(initial=0) <= scaled.max(initial=0) <= 1 + _OVERSHOOT:
        raise MidribError(
            f"rgb must be from 0 to 1, or integers from 0 to 255, not {rgb.min():g} to {rgb.max():g}"
        )
    return scaled


def lab_of(rgb: np.ndarray) -> np.ndarray:
    """Return float32 CIELAB for sRGB colours, with daylight (D65) as white. Lightness runs from 0 to 100."""
    rgb = as_rgb(rgb).clip(0, 1)
    linear = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    of_white = linear @ (_SRGB_TO_XYZ.T / _SRGB_TO_XYZ.sum(axis=1)).astype(np.float32)
    x, y, z = np.where(of_white > _KNEE**3, np.cbrt(of_white), of_white / (3 * _KNEE**2) + 4 / 29).T
    return np.column_stack([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def delta_e94(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the CIE94 difference between rows of CIELAB, in the form where neither is the reference."""
    chromas = np.hypot(first[:, 1], first[:, 2]), np.hypot(second[:, 1], second[:, 2])
    typical = np.sqrt(chromas[0] * chromas[1])
    lightness, a, b = ((first - second) ** 2).T
    chroma = (chromas[0] - chromas[1]) ** 2
    hue = np.maximum(a + b - chroma, 0)
    return np.sqrt(lightness + chroma / (1 + 0.045 * typical) ** 2 + hue / (1 + 0.015 * typical) ** 2)
