"""A simulated scene of labelled objects, and the scanner that records what is visible of it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from midrib.cloud import Cloud
from midrib.simulate.shapes import Shape, Surface, Waves

Palette = Sequence[tuple[float, float, float]]

STRAY_SHARE = 0.002
SKIN = 1e-4  # lines of sight end this far short, so that a face does not hide itself


class Scene:
    """Objects whose whole surfaces are sampled, hidden parts included, until they are scanned."""

    def __init__(self, rng: Generator, palettes: dict[str, Palette], spacing: float) -> None:
        """`palettes` gives each class its possible colours, in the order of the class codes."""
        self.rng = rng
        self.palettes = palettes
        self.spacing = spacing
        self.shapes: list[Shape] = []
        self.surfaces: list[Surface] = []
        self.labels: list[int] = []
        self.colours: list[np.ndarray] = []

    def colour(self, name: str) -> np.ndarray:
        return self.rng.choice(self.palettes[name]) * self.rng.uniform(0.8, 1.15) + self.rng.normal(
            0, 0.015, 3
        )

    def add(self, name: str, *shapes: Shape, colour: np.ndarray | None = None) -> None:
        """Add one object of the named class."""
        points, normals = zip(*(shape.sample(self.rng, self.spacing) for shape in shapes), strict=True)
        self.add_surface(name, (np.vstack(points), np.vstack(normals)), colour)
        self.shapes += shapes

    def add_surface(self, name: str, surface: Surface, colour: np.ndarray | None = None) -> None:
        """Add one object that hides nothing."""
        self.surfaces.append(surface)
        self.labels.append(list(self.palettes).index(name))
        self.colours.append(self.colour(name) if colour is None else colour)

    def trim(self, keep: Callable[[np.ndarray], np.ndarray]) -> None:
        """Drop the points so far added for which `keep` is false. Their shapes still block the view."""
        for index, (points, normals) in enumerate(self.surfaces):
            rows = keep(points)
            self.surfaces[index] = points[rows], normals[rows]

    def in_sight(self, eye: np.ndarray, points: np.ndarray) -> np.ndarray:
        """Say which points have nothing between them and the eye."""
        rays, lengths = _rays(eye, points)
        clear = np.ones(len(points), bool)
        for shape in self.shapes:
            # Only rays within the cone round the shape's bounding sphere need the exact test.
            towards = shape.centre - eye
            tangent_squared = towards @ towards - shape.radius**2
            in_cone = rays @ towards > np.sqrt(tangent_squared) if tangent_squared > 0 else True
            suspects = np.flatnonzero(clear & in_cone)
            if len(suspects):
                clear[suspects] = ~shape.stops(self.rng, eye, rays[suspects], lengths[suspects] - SKIN)
        return clear

    def scan(self, eyes: np.ndarray, light: np.ndarray, noise: float, reach: float) -> Cloud:
        """Record what the eyes see, in random order.

        `noise` is the standard deviation of a measured range. Returns thin out at grazing angles and
        beyond the distance `reach`.
        """
        rng, whole = self.rng, self._whole()
        seen_by = np.full(len(whole), -1)
        for index, eye in enumerate(eyes):
            rows = np.flatnonzero(seen_by < 0)
            rays, lengths = _rays(eye, whole.xyz[rows])
            facing = -np.einsum("ij,ij->i", rays, whole.channels["normal"][rows])
            rows = rows[rng.random(len(rows)) < facing * np.minimum((reach / lengths) ** 2, 2.5)]
            seen_by[rows[self.in_sight(eye, whole.xyz[rows])]] = index

        rows = rng.permutation(np.flatnonzero(seen_by >= 0))
        seen = whole[rows]
        rays, _ = _rays(eyes[seen_by[rows]], seen.xyz)
        range_error = rng.normal(0, np.where(rng.random(len(seen)) < STRAY_SHARE, 30 * noise, noise))
        return replace(
            seen,
            xyz=seen.xyz + rays * range_error[:, None] + rng.normal(0, noise / 2, rays.shape),
            channels={**seen.channels, "rgb": self._photograph(seen, light)},
        )

    def _whole(self) -> Cloud:
        points, normals = zip(*self.surfaces, strict=True)
        owners = np.repeat(np.arange(len(points)), [len(part) for part in points])
        channels = {"rgb": np.array(self.colours)[owners], "normal": np.vstack(normals).astype(np.float32)}
        return Cloud(np.vstack(points), channels, np.array(self.labels)[owners], owners)

    def _photograph(self, cloud: Cloud, light: np.ndarray) -> np.ndarray:
        """Colour points as a camera would find them: shaded, shadowed, stained and grainy."""
        rays, _ = _rays(light, cloud.xyz)
        direct = np.maximum(-np.einsum("ij,ij->i", rays, cloud.channels["normal"]), 0)
        direct[direct > 0] *= self.in_sight(light, cloud.xyz[direct > 0])
        stains = 0.07 * Waves(self.rng, 20 * self.spacing, 3)(cloud.xyz)
        brightness = (0.65 + 0.4 * direct) * self.rng.normal(1 + stains, 0.06)
        rgb = cloud.channels["rgb"] * brightness[:, None] + self.rng.normal(0, 0.02, rays.shape)
        return rgb.clip(0, 1).astype(np.float32)


def _rays(eye: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    offsets = points - eye
    lengths = np.sqrt(np.einsum("ij,ij->i", offsets, offsets))
    return offsets / lengths[:, None], lengths
