"""A cloud's true instances: by its own ids or, where it has none, the connected parts of each class."""

import logging

import numpy as np

from midrib.cloud import Table, has_position
from midrib.instances.parts import connected_parts, intersected
from midrib.io.fields import INSTANCE

log = logging.getLogger(__name__)


def has_ids(truth: Table) -> bool:
    """A field that is the same everywhere, as software often leaves one, tells nothing apart."""
    return INSTANCE in truth and bool((truth[INSTANCE] != truth[INSTANCE][:1]).any())


def true_instances(truth: Table, labels: np.ndarray, xyz: np.ndarray, spacing: float) -> np.ndarray:
    """Count them from 0. Classes may share ids. No class, no place or a negative id gives -1."""
    labels = np.where(has_position(xyz), labels, -1)
    return intersected(truth[INSTANCE], labels) if has_ids(truth) else connected_parts(xyz, labels, spacing)


def warn_of_connected_parts(role: str, clouds: list[str]) -> None:
    log.warning(
        "Each connected part of a class is taken for an instance in the %s clouds that have no ids: %s%s",
        role,
        clouds[0],
        f" and {len(clouds) - 1} more" * (len(clouds) > 1),
    )
