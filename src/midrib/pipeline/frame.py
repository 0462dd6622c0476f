"""A cloud as the stages take it: in metres with z up, and without its labels."""

import numpy as np

from midrib.cloud import Cloud, Table
from midrib.pipeline.description import Frame


def ingested(cloud: Cloud, frame: Frame) -> Table:
    table = {"xyz": cloud.xyz * frame.units if frame.units != 1 else cloud.xyz, **cloud.channels}
    return table | {name: _upright(table[name], frame.up) for name in ("xyz", "normal") if name in table}


def _upright(vectors: np.ndarray, up: str) -> np.ndarray:
    """Turn, never mirror."""
    if up == "z":
        return vectors
    turned = np.roll(vectors, 2 - "xyz".index(up[-1]), axis=1)
    return turned * np.array([1, -1, -1], vectors.dtype) if up.startswith("-") else turned
