"""Turning a cloud upright by its own geometry."""

import numpy as np

from midrib.cloud import Scene, has_position
from midrib.geometry.levelling import estimate_up


def levelling_turn(xyz: np.ndarray, scene: Scene, *, nearly_upright: bool) -> np.ndarray:
    """Return the matrix of the least turn that brings up to z. Lengths are metres."""
    x, y, z = estimate_up(xyz[has_position(xyz)], scene, np.array([0, 0, 1.0]) if nearly_upright else None)
    if z < -1 + 1e-9:
        return np.diag([1.0, -1, -1])
    cross = np.array([[0, 0, -x], [0, 0, -y], [x, y, 0]])
    return np.eye(3) + cross + cross @ cross / (1 + z)
