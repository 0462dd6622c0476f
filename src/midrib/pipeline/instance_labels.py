"""A cloud's true instances: by its own ids or, where it has none, the connected parts of each class."""

import numpy as np

from midrib.cloud import Table, has_position
from midrib.instances.parts import connected_parts, split_by_class
from midrib.io.fields import INSTANCE


def has_ids(truth: Table) -> bool:
    """A field that is the same everywhere, as software often leaves one, tells nothing apart."""
    return INSTANCE in truth and bool((truth[INSTANCE] != truth[INSTANCE][:1]).any())


def true_instances(truth: Table, labels: np.ndarray, xyz: np.ndarray, spacing: float) -> np.ndarray:
    """Count them from 0. Classes may share ids. A point with no class, place or id (a negative one) gets -1."""
    labels = np.where(has_position(xyz), labels, -1)
    return (
        split_by_class(truth[INSTANCE], labels) if has_ids(truth) else connected_parts(xyz, labels, spacing)
    )
