"""The shapes that scenes are built from. Each can sample its surface and stop a line of sight."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

Span = tuple[float, float]
Surface = tuple[np.ndarray, np.ndarray]  # points and their outward unit normals


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def scatter(rng: Generator, low: np.ndarray, high: np.ndarray, spacing: float) -> np.ndarray:
    """Cover a rectangle with one random point per grid cell. Some fall just outside it."""
    start = low - spacing * rng.random(2)
    cells = np.indices(np.ceil((high - start) / spacing).astype(int)).reshape(2, -1).T
    return start + spacing * (cells + rng.random(cells.shape))


class Waves:
    """A smooth random field over the plane or over space, with a standard deviation near one."""

    def __init__(self, rng: Generator, wavelength: float, dimensions: int) -> None:
        directions = unit(rng.normal(size=(8, dimensions)))
        self.frequencies = 2 * np.pi / wavelength * directions.T * rng.uniform(0.6, 1.6, 8)
        self.phases = rng.uniform(0, 2 * np.pi, 8)

    def __call__(self, positions: np.ndarray) -> np.ndarray:
        return np.sin(positions @ self.frequencies + self.phases).sum(axis=-1) / 2

    def gradient(self, positions: np.ndarray) -> np.ndarray:
        return np.cos(positions @ self.frequencies + self.phases) @ self.frequencies.T / 2


@dataclass(frozen=True, eq=False)
class Solid:
    """An opaque convex body: wherever `normals @ x <= offsets`. The box of `corners` encloses it."""

    normals: np.ndarray
    offsets: np.ndarray
    corners: np.ndarray

    @cached_property
    def centre(self) -> np.ndarray:
        return self.corners.mean(axis=0)

    @cached_property
    def radius(self) -> float:
        return float(np.linalg.norm(self.corners[0] - self.centre))

    def cut(self, normals: np.ndarray, through: np.ndarray) -> "Solid":
        """Slice off what lies in front of planes, each given by its unit normal and a point."""
        offsets = np.append(self.offsets, (normals * through).sum(axis=-1))
        return Solid(np.vstack([self.normals, normals]), offsets, self.corners)

    def sample(self, rng: Generator, spacing: float) -> Surface:
        # The eigenvectors of nnᵀ end with n itself, so the first two span the face.
        tangents = np.linalg.eigh(self.normals[:, :, None] * self.normals[:, None, :])[1][:, :, :2]
        faces = []
        for normal, offset, axes in zip(self.normals, self.offsets, tangents, strict=True):
            outline = self.corners @ axes
            plane = scatter(rng, outline.min(axis=0), outline.max(axis=0), spacing) @ axes.T + offset * normal
            faces.append(plane[(self.normals @ plane.T <= self.offsets[:, None] + 1e-9).all(axis=0)])
        return np.vstack(faces), np.repeat(self.normals, [len(face) for face in faces], axis=0)

    def stops(self, rng: Generator, eye: np.ndarray, rays: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """Say which unit rays from the eye meet the body within their lengths."""
        approach = self.normals @ rays.T
        with np.errstate(divide="ignore", invalid="ignore"):
            crossing = (self.offsets - self.normals @ eye)[:, None] / approach
        enter = np.where(approach < 0, crossing, 0).max(axis=0, initial=0)
        leave = np.where(approach >= 0, crossing, np.inf).min(axis=0)
        return enter < np.minimum(leave, lengths)


@dataclass(frozen=True, eq=False)
class Foliage:
    """An ellipsoid of leaves, into which a ray travels `free_path` metres on average."""

    centre: np.ndarray
    radii: np.ndarray
    free_path: float

    @property
    def radius(self) -> float:
        return float(self.radii.max())

    def sample(self, rng: Generator, spacing: float) -> Surface:
        """Scatter leaves about and beneath the ellipsoid, whose normal stands in for theirs."""
        # Clumps overlap and rays reach into them, so half the density of a solid's surface is enough.
        count = int(2 * np.pi * (self.radii.mean() / spacing) ** 2)
        directions = unit(rng.normal(size=(count, 3)))
        reach = np.abs(rng.normal(1.05, 0.06, count) - rng.exponential(0.12, count))
        return self.centre + directions * self.radii * reach[:, None], unit(directions / self.radii)

    def stops(self, rng: Generator, eye: np.ndarray, rays: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """Say which unit rays from the eye meet a leaf within their lengths."""
        start, steps = (eye - self.centre) / self.radii, rays / self.radii
        speed = np.einsum("ij,ij->i", steps, steps)
        middle = -(steps @ start) / speed
        half = np.sqrt(np.maximum(middle**2 - (start @ start - 1) / speed, 0))
        chord = np.minimum(middle + half, lengths) - np.maximum(middle - half, 0)
        return chord > rng.exponential(self.free_path, len(rays))


Shape = Solid | Foliage


@dataclass(frozen=True, eq=False)
class Frame:
    """Upright local axes, in which an object is described wherever it stands."""

    origin: np.ndarray
    heading_deg: float = 0.0

    @cached_property
    def axes(self) -> np.ndarray:
        cos, sin = np.cos(np.radians(self.heading_deg)), np.sin(np.radians(self.heading_deg))
        return np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])

    def to_world(self, local: ArrayLike) -> np.ndarray:
        return self.origin + np.asarray(local) @ self.axes

    def at(self, x: float, y: float, z: float = 0.0, turn_deg: float = 0.0) -> "Frame":
        return Frame(self.to_world((x, y, z)), self.heading_deg + turn_deg)

    def box(self, x: Span, y: Span, z: Span) -> Solid:
        corners = self.to_world(list(product(x, y, z)))
        normals = np.vstack([self.axes, -self.axes])
        return Solid(normals, (corners @ normals.T).max(axis=0), corners)

    def block(self, width: float, depth: float, z: Span) -> Solid:
        """A box centred on the vertical axis."""
        return self.box((-width / 2, width / 2), (-depth / 2, depth / 2), z)

    def post(self, radius: float, z: Span) -> Solid:
        """An octagonal prism, which passes for a cylinder at the spacing of a scan."""
        square, turned = (self.at(0, 0, turn_deg=turn).block(2 * radius, 2 * radius, z) for turn in (0, 45))
        sides = turned.normals[turned.normals[:, 2] == 0]
        return square.cut(sides, self.origin + radius * sides)
