"""A block as a network takes it: centred, standardised and, in training, varied as PointNeXt does."""

import numpy as np

from midrib.models.contract import Scan

_STRAY_IN_SPACINGS = 10_000
_AUTO_CONTRAST_SHARE = 0.2
_STATISTICS_ROWS = 200_000


def random_turn(rng: np.random.Generator) -> np.ndarray:
    """Return a turn about z, mirrored half of the time."""
    angle, mirror = rng.uniform(0, 2 * np.pi), rng.choice([-1, 1])
    cos, sin = np.cos(angle), np.sin(angle)
    return np.array([[cos * mirror, -sin * mirror, 0], [sin, cos, 0], [0, 0, 1]], np.float32)


class Inputs:
    scaling = 0.9, 1.1
    jitter = 0.125  # in spacings

    def __init__(self, kinds: np.ndarray, spacing: float, colour_drop: float) -> None:
        self.kinds, self.spacing, self.colour_drop = kinds, spacing, colour_drop
        self.mean, self.deviation = np.zeros(len(kinds), np.float32), np.ones(len(kinds), np.float32)

    def fit(self, scans: list[Scan]) -> None:
        stride = sum(len(scan.points) for scan in scans) // _STATISTICS_ROWS + 1
        sample = np.concatenate([scan.features[::stride] for scan in scans], dtype=np.float64)
        mean, deviation = sample.mean(axis=0), sample.std(axis=0)
        for columns in self._triples("vector", "place"):
            # One scale and no shift, so that a vector can still be turned.
            mean[columns], deviation[columns] = 0, np.sqrt(np.mean(sample[:, columns] ** 2))
        self.mean, self.deviation = (
            mean.astype(np.float32),
            np.where(deviation > 1e-6, deviation, 1).astype("f4"),
        )

    def block(
        self,
        scan: Scan,
        rows: np.ndarray,
        rng: np.random.Generator | None = None,
        turn: np.ndarray | None = None,
    ) -> Scan:
        """Return the rows about the first of them. With an `rng` they are augmented, turning included."""
        points, features = scan.points.take(rows, axis=0), scan.features.take(rows, axis=0)
        centre, typical = points[0], points[len(points) // 2]
        # About a far stray, float32 would blur all the other points.
        points = points - (
            typical if np.abs(centre - typical).max() > _STRAY_IN_SPACINGS * self.spacing else centre
        )
        for columns in self._triples("place"):
            features[:, columns] += points
        if rng is not None and turn is None:
            turn = random_turn(rng)
        if turn is not None:
            points = points @ turn
            for columns in self._triples("vector", "place"):
                features[:, columns] = features[:, columns] @ turn
        if rng is not None:
            jitter = rng.standard_normal(points.shape, np.float32) * (self.jitter * self.spacing)
            points = points * rng.uniform(*self.scaling) + jitter
            self._recolour(features, rng)
        standard = (features - self.mean) / self.deviation
        standard[:, np.isnan(standard[0])] = 0
        return Scan(points, standard)

    def _recolour(self, features: np.ndarray, rng: np.random.Generator) -> None:
        for columns in self._triples("colour"):
            if rng.random() < _AUTO_CONTRAST_SHARE:
                colour = features[:, columns]
                stretched = (colour - colour.min(axis=0)) / np.maximum(np.ptp(colour, axis=0), 1e-3)
                colour += rng.random() * (stretched - colour)
        if rng.random() < self.colour_drop:
            sensed = np.isin(self.kinds, ["colour", "sensor"])
            features[:, sensed] = self.mean[sensed]

    def _triples(self, *kinds: str) -> list[slice]:
        return [slice(start, start + 3) for start in np.flatnonzero(np.isin(self.kinds, kinds))[::3]]
