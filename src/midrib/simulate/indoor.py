"""A simulated office room, scanned from a few tripod positions."""

from itertools import product

import numpy as np

from midrib.cloud import Cloud
from midrib.errors import MidribError
from midrib.simulate.furniture import add_board, add_bookcase, add_clutter, add_sofa, add_table_and_chairs
from midrib.simulate.scene import Palette, Scene
from midrib.simulate.shapes import Frame, Solid, Span

WHITE, CREAM, GREY = (0.85, 0.85, 0.83), (0.82, 0.77, 0.66), (0.55, 0.55, 0.56)
OAK, WALNUT = (0.66, 0.51, 0.34), (0.40, 0.28, 0.20)
BLACK, BLUE, RED = (0.18, 0.18, 0.20), (0.27, 0.35, 0.50), (0.56, 0.24, 0.21)
PALETTES: dict[str, Palette] = {
    "ceiling": [WHITE, CREAM],
    "floor": [GREY, OAK, WALNUT, BLUE],
    "wall": [WHITE, CREAM, GREY],
    "beam": [WHITE, CREAM, GREY],
    "column": [WHITE, CREAM, GREY],
    "window": [WHITE, GREY, BLUE],
    "door": [OAK, WALNUT, WHITE, GREY],
    "table": [OAK, WALNUT, WHITE, GREY],
    "chair": [BLACK, BLUE, RED, OAK, GREY],
    "sofa": [BLACK, BLUE, RED, CREAM, GREY],
    "bookcase": [OAK, WALNUT, WHITE, GREY],
    "board": [WHITE, WHITE, OAK, BLACK],
    "clutter": [WHITE, CREAM, GREY, OAK, BLACK, BLUE, RED],
}
ROOM_CLASSES = tuple(PALETTES)

THICKNESS = 0.2  # of walls, floor and ceiling
WIDTHS = {
    "door": (0.8, 1.0),
    "window": (0.9, 1.5),
    "board": (0.9, 1.5),
    "bookcase": (0.7, 1.2),
    "column": (0.25, 0.5),
    "sofa": (1.4, 2.0),
}


def room(seed: int, spacing: float = 0.04) -> Cloud:
    """Simulate a scan of one room, with points about `spacing` metres apart, labelled with `ROOM_CLASSES`.

    The `normal` channel is the true normal, towards free space. Each object is one instance.
    """
    if not 0 < spacing < np.inf:
        raise MidribError(f"the spacing of a simulated room must be positive, not {spacing:g}")
    rng = np.random.default_rng(seed)
    scene = Scene(rng, PALETTES, spacing)
    frame = Frame(rng.uniform((-30, -30, -5), (30, 30, 20)), rng.uniform(0, 360))
    length, width, height = rng.uniform((4.2, 3.4, 2.5), (5.6, 4.2, 3.0))

    scene.add("floor", frame.block(length, width, (-THICKNESS, 0)))
    scene.add("ceiling", frame.block(length, width, (height, height + THICKNESS)))
    _add_overhead(scene, frame.at(0, 0, height), length, width)
    _add_walls(scene, frame, length, width, height)
    x, y = rng.uniform(-0.2, 0.2, 2)
    add_table_and_chairs(scene, frame.at(x, y, turn_deg=rng.normal(0, 8)))
    for x, y in _free_spots(scene, frame, length, width, int(rng.integers(2, 6))):
        add_clutter(scene, frame.at(x, y, turn_deg=rng.uniform(0, 90)), 0.5)

    tripods = _free_spots(scene, frame, length, width, 3)
    eyes = frame.to_world(np.column_stack([tripods, rng.permutation(np.linspace(0.9, 1.8, len(tripods)))]))
    return scene.scan(eyes, frame.to_world((0, 0, height - 0.5)), noise=0.004, reach=2.6)


def _add_overhead(scene: Scene, ceiling: Frame, length: float, width: float) -> None:
    """Add one or two beams and a lamp."""
    rng = scene.rng
    for x in rng.choice([-0.4, -0.22, 0.22, 0.4], rng.integers(1, 3), replace=False):
        scene.add(
            "beam",
            ceiling.at(x * length, 0).block(rng.uniform(0.15, 0.35), width, (-rng.uniform(0.15, 0.35), 0)),
        )
    scene.add("clutter", ceiling.at(0, rng.uniform(-0.5, 0.5)).block(rng.uniform(0.3, 1.2), 0.3, (-0.08, 0)))


def _add_walls(scene: Scene, frame: Frame, length: float, width: float, height: float) -> None:
    """Deal the fittings out among the walls. The sofa takes a short wall, to leave room for the chairs."""
    rng, paint = scene.rng, scene.colour("wall")
    dealt = rng.permutation(["door", "window", "board", "bookcase", "column"]).tolist()
    extra = str(rng.choice(["window", "bookcase", "board"]))
    for side, fittings in enumerate([dealt[:2], ["sofa"], dealt[2:4], [dealt[4], extra]]):
        span, distance = (width, length / 2) if side % 2 else (length, width / 2)
        wall = frame.at(0, 0, turn_deg=90 * side).at(0, -distance)
        widths = np.array([rng.uniform(*WIDTHS[name]) for name in fittings])
        margin = min(0.45, (span - widths.sum()) / 2)  # keeps clear of what stands against the next wall
        gaps = rng.dirichlet(np.ones(len(widths) + 1))[:-1] * (span - 2 * margin - widths.sum())
        rights = margin - span / 2 + np.cumsum(gaps + widths)

        masonry, start = [], -span / 2
        for name, size, right in zip(fittings, widths, rights, strict=True):
            if opening := _add_fitting(scene, name, wall.at(right - size / 2, 0), size, height, paint):
                masonry.append(_masonry(wall, (start, right - size), (0, height)))
                masonry += [
                    _masonry(wall, (right - size, right), z)
                    for z in ((-0.1, opening[0]), (opening[1], height))
                ]
                start = right
        scene.add("wall", *masonry, _masonry(wall, (start, span / 2), (0, height)), colour=paint)


def _masonry(wall: Frame, x: Span, z: Span) -> Solid:
    return wall.box(x, (-THICKNESS, 0), z)


def _add_fitting(
    scene: Scene, name: str, frame: Frame, width: float, height: float, paint: np.ndarray
) -> Span | None:
    """Add something to a wall, and return the heights between which it needs an opening, if it does."""
    rng, half = scene.rng, width / 2
    if name == "door":
        top, recess = rng.uniform((1.98, 0.02), (2.15, 0.12))
        jambs = [frame.at(x, 0).block(0.07, 0.04, (0, top)) for x in (-half, half)]
        scene.add(name, frame.box((-half, half), (-THICKNESS, -recess), (0, top)), *jambs)
        return 0, top
    if name == "window":
        # Glass returns nothing, so below the blind there is only the frame.
        sill, hem, top = rng.uniform((0.8, 1.1, 2.0), (1.0, 1.7, 2.3))
        uprights = [
            frame.at(x, -0.14).block(0.07, 0.06, (sill, top)) for x in (0.035 - half, 0, half - 0.035)
        ]
        rail = frame.box((-half, half), (-0.18, -0.1), (sill, sill + 0.07))
        scene.add(name, frame.box((-half, half), (-0.1, -0.08), (hem, top)), rail, *uprights)
        return sill, top
    if name == "column":
        scene.add(name, frame.box((-half, half), (0, rng.uniform(0.15, 0.4)), (0, height)), colour=paint)
    else:
        {"board": add_board, "bookcase": add_bookcase, "sofa": add_sofa}[name](scene, frame, width)
    return None


def _free_spots(scene: Scene, frame: Frame, length: float, width: float, count: int) -> np.ndarray:
    """Pick places on the floor with standing room above them, taking the room's quarters in turn."""
    quarters = scene.rng.permutation(list(product((-0.5, 0.5), repeat=2))) * (length - 0.6, width - 0.6)
    spots = []
    for quarter in np.resize(quarters, (count, 2)):
        for x, y in scene.rng.uniform(0.2, 1, (20, 2)) * quarter:
            feet = frame.to_world([(x + a, y + b, 0.01) for a, b in product((-0.15, 0, 0.15), repeat=2)])
            if scene.in_sight(frame.to_world((x, y, 2)), feet).all():
                spots.append((x, y))
                break
    return np.array(spots)
