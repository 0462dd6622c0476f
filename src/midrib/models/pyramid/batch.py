"""From blocks of a cloud to the floors that the network takes."""

import numpy as np

from midrib.features.points import FEATURES
from midrib.geometry.patches import PATCH_COLUMNS, patch_features
from midrib.geometry.pyramid import FAMILY_COLUMNS, SHAPE_COLUMNS, STANDING_COLUMNS, build_pyramid
from midrib.models.contract import Scan, Task
from midrib.models.inputs import Inputs, random_turn
from midrib.models.pyramid.network import Floor
from midrib.models.settings import PyramidSettings

_GAIN, _OFFSET = 0.1, 0.05  # deviations: of the logarithm of a sensor's gain, and of its zero, standardised
_LENIENCY = 0.3  # likewise, of the logarithm of the patches' thresholds
_GREATEST_SCALE = 1.05
_LOOKS = "rgb", "lab", "intensity"  # patches follow the first of these that the model has


class PyramidInputs(Inputs):
    jitter = 0.0  # would hide the roughness that tells grass from paving

    def __init__(self, settings: PyramidSettings, task: Task, colour_drop: float) -> None:
        super().__init__(task.kinds, task.spacing, colour_drop)
        self.scaling = float(settings.least_scale), _GREATEST_SCALE
        self.depth, self.geometry = settings.levels, settings.geometry
        ends = np.cumsum([FEATURES[name].width for name in settings.features])
        self.places = {
            name: slice(end - FEATURES[name].width, end)
            for name, end in zip(settings.features, ends, strict=True)
        }
        self.looks = next((self.places[name] for name in _LOOKS if name in self.places), slice(0))

    @property
    def feature_counts(self) -> list[int]:
        first = self.own_columns.stop + PATCH_COLUMNS * ("patches" in self.geometry)
        return [first] + [self.own_columns.start] * (self.depth - 1)

    @property
    def own_columns(self) -> slice:
        """Where the first floor has the point features: after the geometry that every floor has."""
        widths = {"shape": SHAPE_COLUMNS, "columns": STANDING_COLUMNS}
        start = FAMILY_COLUMNS + sum(widths[name] for name in widths if name in self.geometry)
        return slice(start, start + len(self.kinds))

    def for_training(
        self, scan: Scan, rows: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, list[Floor]]:
        """Return the rows in the order of the first floor, and the floors of a varied copy."""
        points, features, _ = self.block(scan, rows, rng)
        shift = rng.random(3, np.float32) * 2**self.depth
        order, floors = self._floors(
            points / self.spacing + shift, features, np.exp(rng.normal(0, _LENIENCY))
        )
        return rows[order], floors

    def for_labelling(self, scan: Scan, rows: np.ndarray, view: int) -> tuple[np.ndarray, list[Floor]]:
        """Return the first floor's order among the rows, and the floors. Each view has grids of its own."""
        rng = np.random.default_rng(view)
        turn, shift = random_turn(rng), rng.random(3, np.float32) * 2**self.depth
        points = scan.points.take(rows, axis=0) @ turn / self.spacing + shift
        return self._floors(points, self.block(scan, rows, turn=turn).features, 1.0)

    def _floors(
        self, points: np.ndarray, features: np.ndarray, leniency: float
    ) -> tuple[np.ndarray, list[Floor]]:
        order, levels = build_pyramid(points, self.depth)
        own = [features.take(order, axis=0)]
        if "patches" in self.geometry:
            own.append(patch_features(levels[0], own[0][:, self.looks].copy(), leniency))
        floors = []
        for level in levels:
            told = {"shape": level.shape, "columns": level.standing}
            described = np.hstack(
                [level.family, *(told[name] for name in told if name in self.geometry), *own]
            )
            floors.append(Floor(described, level.neighbours, level.edges, level.columns, level.parents))
            own = []
        return order, floors

    def _recolour(self, features: np.ndarray, rng: np.random.Generator) -> None:
        """Vary each sensor by itself, as another device or day would."""
        for name, columns in self.places.items():
            if name in _LOOKS:
                features[:, columns] *= np.exp(rng.normal(0, _GAIN))
                features[:, columns] += rng.normal(0, _OFFSET * self.deviation[columns])
            if FEATURES[name].channels and rng.random() < self.colour_drop:
                features[:, columns] = self.mean[columns]


def joined_floors(blocks: list[list[Floor]]) -> list[Floor]:
    """Lay blocks end to end."""
    return [
        Floor(
            np.concatenate([floor.features for floor in floors]),
            _numbered_on([floor.neighbours for floor in floors]),
            np.concatenate([floor.edges for floor in floors]),
            _numbered_on([floor.columns for floor in floors]),
            _numbered_on([floor.parents for floor in floors]),
        )
        for floors in zip(*blocks, strict=True)
    ]


def _numbered_on(indices: list[np.ndarray]) -> np.ndarray:
    """Join arrays that each number some things from 0, and leave none out."""
    firsts = np.cumsum([0, *(each.max() + 1 for each in indices)], dtype=np.int32)
    return np.concatenate([each + first for each, first in zip(indices, firsts, strict=False)])
