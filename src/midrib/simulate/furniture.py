"""The furniture of the simulated rooms. What stands against a wall has its back at y = 0 and faces +y."""

from itertools import product

import numpy as np

from midrib.simulate.scene import Scene
from midrib.simulate.shapes import Frame, Solid

CHAIR_WIDTH = 0.46


def add_table_and_chairs(scene: Scene, frame: Frame) -> None:
    """Add a table with things on it, and a row of chairs shoulder to shoulder on each side."""
    rng = scene.rng
    seats = rng.integers(2, 4)
    length, depth = seats * CHAIR_WIDTH + rng.uniform(0.2, 0.4), rng.uniform(0.65, 0.9)
    height = rng.uniform(0.7, 0.77)
    top = frame.block(length, depth, (height - 0.04, height))
    scene.add("table", top, *_legs(frame, length, depth, height - 0.04, 0.06))
    for _ in range(rng.integers(2, 5)):
        spot = rng.uniform(-0.35, 0.35, 2) * (length, depth)
        add_clutter(scene, frame.at(spot[0], spot[1], height, rng.uniform(0, 90)), 0.28)

    colour, seat, back = scene.colour("chair"), rng.uniform(0.42, 0.48), rng.uniform(0.8, 1.0)
    for turn_deg, count in ((0, seats), (180, rng.integers(1, seats + 1))):
        side = frame.at(0, 0, turn_deg=turn_deg)
        for place in range(count):
            # One side is pushed in until the backs meet the table; the other is as people left it.
            pulled, askew_deg = (rng.uniform(0.05, 0.3), rng.normal(0, 10)) if turn_deg else (0, 0)
            x, y = (place - (seats - 1) / 2) * CHAIR_WIDTH, 0.18 - depth / 2 - pulled
            scene.add("chair", *_chair(side.at(x, y, turn_deg=askew_deg), seat, back), colour=colour)


def add_sofa(scene: Scene, frame: Frame, width: float) -> None:
    rng, half = scene.rng, width / 2
    depth, seat, arm, back = rng.uniform((0.7, 0.38, 0.55, 0.75), (0.9, 0.46, 0.65, 0.95))
    rest = frame.box((0.15 - half, half - 0.15), (0.04, 0.36), (seat, back))
    lean = np.array([0, 0.96, 0.28]) @ frame.axes
    scene.add(
        "sofa",
        frame.box((0.15 - half, half - 0.15), (0.04, depth), (0.06, seat)),
        rest.cut(lean, frame.to_world((0, 0.36, seat))),
        *(frame.box((x, x + 0.15), (0.04, depth), (0.06, arm)) for x in (-half, half - 0.15)),
    )


def add_bookcase(scene: Scene, frame: Frame, width: float) -> None:
    """Add open shelves. The rows of books on them are clutter."""
    rng, half = scene.rng, width / 2
    depth = rng.uniform(0.28, 0.4)
    levels = np.arange(0.06, rng.uniform(1.2, 2.1), rng.uniform(0.33, 0.42))
    scene.add(
        "bookcase",
        frame.box((-half, half), (0.01, 0.03), (0, levels[-1])),
        *(frame.box((x, x + 0.03), (0.03, depth), (0, levels[-1])) for x in (-half, half - 0.03)),
        *(frame.box((0.03 - half, half - 0.03), (0.03, depth), (z - 0.03, z)) for z in levels),
    )
    for z in rng.choice(levels, len(levels) - 1, replace=False):
        left, right, tall = rng.uniform((0.03 - half, 0, 0.17), (-0.1, half - 0.03, 0.28))
        scene.add("clutter", frame.box((left, right), (0.03, depth - 0.07), (z, z + tall)))


def add_board(scene: Scene, frame: Frame, width: float) -> None:
    bottom, top, thickness = scene.rng.uniform((0.85, 1.8, 0.015), (1.1, 2.1, 0.04))
    scene.add("board", frame.box((-width / 2, width / 2), (0, thickness), (bottom, top)))


def add_clutter(scene: Scene, frame: Frame, largest: float) -> None:
    """Add a box, or something round such as a bin."""
    width, depth, height = scene.rng.uniform(0.35, 1, 3) * largest
    is_round = scene.rng.random() < 0.4
    shape = frame.post(width / 2, (0, height)) if is_round else frame.block(width, depth, (0, height))
    scene.add("clutter", shape)


def _chair(frame: Frame, seat: float, back: float) -> list[Solid]:
    half = CHAIR_WIDTH / 2
    return [
        frame.block(CHAIR_WIDTH, 0.44, (seat - 0.05, seat)),
        frame.box((-half, half), (-0.22, -0.18), (seat, back)),
        *_legs(frame, CHAIR_WIDTH, 0.44, seat - 0.05, 0.035),
    ]


def _legs(frame: Frame, width: float, depth: float, height: float, thickness: float) -> list[Solid]:
    x, y = width / 2 - thickness, depth / 2 - thickness
    return [frame.at(a, b).block(thickness, thickness, (0, height)) for a, b in product((-x, x), (-y, y))]
