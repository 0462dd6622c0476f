"""The buildings of the simulated town."""

import numpy as np

from midrib.simulate.scene import Scene
from midrib.simulate.shapes import Frame, Solid

# The directions in which each kind of roof falls away. Ridges run along x.
ROOF_FALLS = {
    "flat": [(0, 0)],
    "shed": [(0, 1)],
    "gabled": [(0, 1), (0, -1)],
    "hipped": [(0, 1), (0, -1), (1, 0), (-1, 0)],
}
FOUNDATION = -4.0  # deep enough to meet the ground on the downhill side
ROOF_THICKNESS = np.array([0, 0, 0.2])


def add_building(scene: Scene, frame: Frame, length: float, width: float) -> Frame | None:
    """Add a house that stands alone, has a wing, or shares a wall with a neighbour.

    Returns where the wing or the neighbour stands.
    """
    rng = scene.rng
    height = rng.uniform(3, 12)
    walls, roof = _house(scene, frame, length, width, height)
    plan, annex = rng.choice(["alone", "wing", "neighbour"]), None
    if plan == "wing":
        annex = frame.at(0.26 * length, 0.5 * width, turn_deg=90)
        wing_walls, wing_roof = _house(scene, annex, 1.2 * width, 0.45 * length, height * rng.uniform(0.6, 1))
        walls, roof = walls + wing_walls, roof + wing_roof
    elif plan == "neighbour":
        annex = frame.at(0.8 * length, rng.uniform(-1.5, 1.5))
        other_walls, other_roof = _house(scene, annex, 0.6 * length, width, rng.uniform(2.5, 10))
        scene.add("facade", *other_walls)
        scene.add("roof", *other_roof)
    scene.add("facade", *walls)
    scene.add("roof", *roof)
    return annex


def _house(
    scene: Scene, frame: Frame, length: float, width: float, height: float
) -> tuple[list[Solid], list[Solid]]:
    """Return the walls, with any balconies, and the roof, with its chimney. `height` is that of the eaves."""
    rng = scene.rng
    kind = rng.choice(list(ROOF_FALLS))
    falls = np.array(ROOF_FALLS[kind])
    pitch = np.radians({"flat": 0, "shed": rng.uniform(8, 16)}.get(kind, rng.uniform(20, 42)))
    slopes = np.column_stack([falls * np.sin(pitch), np.full(len(falls), np.cos(pitch))]) @ frame.axes
    eaves = frame.to_world(np.column_stack([falls * (length / 2, width / 2), np.full(len(falls), height)]))
    top = height + width / 2 + 1

    walls = [frame.block(length, width, (FOUNDATION, top)).cut(slopes, eaves)]
    if rng.random() < 0.5:
        balcony = frame.at(rng.uniform(-0.2, 0.2) * length, -width / 2)
        walls += [balcony.block(2.6, 2, (level, level + 1)) for level in np.arange(3.0, height - 2, 3)]

    overhang = 0.05 if kind == "flat" else rng.uniform(0.2, 0.7)
    cover = frame.block(length + 2 * overhang, width + 2 * overhang, (height - 1, top))
    cover = cover.cut(slopes, eaves + ROOF_THICKNESS)
    roof = [cover.cut(-slope, eave) for slope, eave in zip(slopes, eaves, strict=True)]

    chimney = frame.at(*rng.uniform(-0.3, 0.3, 2) * (length, width))
    tiles = (((eaves - chimney.origin) * slopes).sum(axis=1) / slopes[:, 2]).min()
    return walls, [*roof, chimney.block(0.6, 0.8, (tiles - 0.5, tiles + rng.uniform(0.7, 1.5)))]
