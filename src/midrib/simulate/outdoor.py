"""A simulated town: terrain, streets, buildings and plants, scanned from the air and from the street."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from midrib.cloud import Cloud
from midrib.errors import MidribError
from midrib.simulate.buildings import add_building
from midrib.simulate.scene import Palette, Scene
from midrib.simulate.shapes import Foliage, Frame, Waves, scatter, unit

GREENS = [(0.30, 0.42, 0.20), (0.22, 0.34, 0.18), (0.40, 0.46, 0.24)]
STRAW, PLASTER = (0.52, 0.49, 0.33), (0.80, 0.74, 0.62)
CONCRETE, SLATE, BRICK = (0.58, 0.57, 0.54), (0.34, 0.34, 0.36), (0.60, 0.37, 0.29)
PALETTES: dict[str, Palette] = {
    "ground": [CONCRETE, CONCRETE, SLATE, BRICK],
    "grass": [*GREENS, STRAW],
    "shrub": [*GREENS, *GREENS, STRAW],
    "tree": [*GREENS, *GREENS, STRAW],
    "facade": [PLASTER, PLASTER, CONCRETE, BRICK, SLATE],
    "roof": [BRICK, BRICK, SLATE, CONCRETE],
}
TOWN_CLASSES = tuple(PALETTES)
BUILT_TOWN_CLASSES = ("ground", "facade", "roof")

SPACING = 0.3
SMALLEST_SIZE = 24.0
STREET_HALF_WIDTH = 2.5
HILL_HEIGHT = 0.45
MAP_ORIGIN = np.array([664_000.0, 5_104_000.0, 200.0])


def town(seed: int, size: float = 48.0) -> Cloud:
    """Simulate a scan of a square tile of town, `size` metres wide, labelled with `TOWN_CLASSES`.

    The `normal` channel is the true normal, towards free space; for leaves it is that of their clump.
    An instance has one class, so a building's walls are one instance and its roof is another.
    """
    if not SMALLEST_SIZE <= size < np.inf:
        raise MidribError(f"a simulated town is at least {SMALLEST_SIZE:g} m wide, not {size:g}")
    rng = np.random.default_rng(seed)
    scene, site = Scene(rng, PALETTES, SPACING), Site(rng, size)
    for _ in range(round(size**2 / 420)):
        length, width = rng.uniform(8, 14), rng.uniform(6, 9)
        plot = site.claim("building", 0.6 * length)
        if plot and (annex := add_building(scene, plot, length, width)):
            site.plots.append((annex.origin[:2], 0.6 * width))
    for _ in range(round(size**2 / 200)):
        spread = rng.uniform(1.3, 3.8)
        if plot := site.claim("tree", 0.5 * spread):
            _add_tree(scene, plot, spread)
    for _ in range(round(size**2 / 130)):
        if plot := site.claim("shrub", 1.0):
            _add_shrub(scene, site, plot)
    scene.trim(site.holds)
    _add_terrain(scene, site)

    sun = _in_the_sky(rng.uniform(0, 360, 1), rng.uniform(30, 60, 1), 100 * size)[0]
    cloud = scene.scan(site.viewpoints(), sun, noise=0.025, reach=4 * size)
    return replace(cloud, xyz=cloud.xyz + MAP_ORIGIN + rng.uniform(0, (5000, 5000, 300)))


class Site:
    """The lie of the land, its street, and the round plots taken so far. The tile is centred on zero."""

    def __init__(self, rng: Generator, size: float) -> None:
        self.rng = rng
        self.size = size
        self.slope = unit(rng.normal(size=2)) * rng.uniform(0.04, 0.12)
        self.hills = Waves(rng, 40, 2)
        self.street = Frame(np.zeros(3), rng.uniform(0, 360)).at(0, rng.uniform(0.05, 0.25) * size)
        self.plots: list[tuple[np.ndarray, float]] = []
        self.kinds: set[str] = set()

    def height(self, xy: np.ndarray) -> np.ndarray:
        return xy @ self.slope + HILL_HEIGHT * self.hills(xy)

    def normal(self, xy: np.ndarray) -> np.ndarray:
        return unit(np.column_stack([-self.slope - HILL_HEIGHT * self.hills.gradient(xy), np.ones(len(xy))]))

    def on_ground(self, xy: np.ndarray) -> np.ndarray:
        return np.concatenate([xy, self.height(xy)[..., None]], axis=-1)

    def holds(self, points: np.ndarray) -> np.ndarray:
        """Say which points are on the tile and not underground."""
        xy = points[:, :2]
        return (np.abs(xy) <= self.size / 2).all(axis=1) & (points[:, 2] >= self.height(xy))

    def from_kerb(self, xy: np.ndarray) -> np.ndarray:
        return np.abs((xy - self.street.origin[:2]) @ self.street.axes[1, :2]) - STREET_HALF_WIDTH

    def claim(self, kind: str, radius: float) -> Frame | None:
        """Take a free plot, if there is one. The first of each kind squeezes in regardless."""
        spots = self.rng.uniform(-1, 1, (100, 2)) * (self.size - radius) / 2
        gaps = [np.linalg.norm(spots - centre, axis=1) - taken for centre, taken in self.plots]
        overlap = np.maximum(radius - np.min([self.from_kerb(spots), *gaps], axis=0), 0)
        if overlap.min() > 0 and kind in self.kinds:
            return None
        spot = spots[overlap.argmin()]
        self.plots.append((spot, radius))
        self.kinds.add(kind)
        heading_deg = self.street.heading_deg + 90 * self.rng.integers(4) + self.rng.normal(0, 15)
        return Frame(self.on_ground(spot), heading_deg)

    def viewpoints(self) -> np.ndarray:
        """Return three oblique aerial positions, and one every 20 m along the street."""
        azimuths_deg = self.rng.uniform(0, 360) + 120 * np.arange(3)
        aerial = _in_the_sky(azimuths_deg, self.rng.uniform(40, 65, 3), 2.5 * self.size)
        stops = self.street.to_world([(x, 0, 0) for x in np.arange(2 - self.size / 2, self.size / 2, 20)])
        return np.vstack([aerial, self.on_ground(stops[:, :2]) + np.array([0, 0, 2])])


def _in_the_sky(azimuths_deg: np.ndarray, elevations_deg: np.ndarray, distance: float) -> np.ndarray:
    azimuths, elevations = np.radians(azimuths_deg), np.radians(elevations_deg)
    return distance * unit(np.column_stack([np.cos(azimuths), np.sin(azimuths), np.tan(elevations)]))


def _add_terrain(scene: Scene, site: Site) -> None:
    """Lay a street, and beside it a patchwork of two pavings and two lawns."""
    rng, corner = scene.rng, np.full(2, site.size / 2)
    xy = scatter(rng, -corner, corner, scene.spacing)
    xy = xy[site.holds(site.on_ground(xy))]
    street = site.from_kerb(xy) < 0
    lushness = Waves(rng, 25, 2)(xy)
    lawn = ~street & (lushness > np.quantile(lushness[~street], rng.uniform(0.35, 0.6)))
    paving = ~street & ~lawn
    patch = Waves(rng, 35, 2)(xy) > 0

    points, normals = site.on_ground(xy), site.normal(xy)
    points[street, 2] -= 0.1
    points[lawn, 2] += rng.exponential(0.035, lawn.sum())
    for rows in (street, paving & patch, paving & ~patch):
        scene.add_surface("ground", (points[rows], normals[rows]))
    for rows in (lawn & patch, lawn & ~patch):
        scene.add_surface("grass", (points[rows], normals[rows]))


def _add_tree(scene: Scene, plot: Frame, spread: float) -> None:
    rng = scene.rng
    crown = spread * np.array([1, 1, rng.uniform(0.8, 1.5)])
    middle = np.array([0, 0, rng.uniform(1.2, 3.5) + crown[2]])
    free_path = rng.uniform(0.5, 1.8)
    clumps = [
        Foliage(plot.to_world(middle + 0.5 * crown * way), crown * rng.uniform(0.4, 0.65, 3), free_path)
        for way in unit(rng.normal(size=(7, 3)))
    ]
    scene.add("tree", plot.post(0.08 + 0.06 * spread, (-0.5, middle[2])), *clumps)


def _add_shrub(scene: Scene, site: Site, plot: Frame) -> None:
    """Add a loose bush or, one time in three, a hedge."""
    rng = scene.rng
    if rng.random() < 1 / 3:
        stems = np.outer(np.arange(0, rng.uniform(3, 8), 0.8), (1, 0, 0))
        radii = np.array([0.65, 0.65, rng.uniform(0.6, 1.2)])
    else:
        stems = rng.normal(0, 0.5, (3, 3))
        radii = rng.uniform(0.5, 1.3, 3)
    centres = site.on_ground(plot.to_world(stems)[:, :2]) + np.array([0, 0, 0.6 * radii[2]])
    scene.add("shrub", *(Foliage(centre, radii * rng.uniform(0.85, 1.15), 0.3) for centre in centres))
