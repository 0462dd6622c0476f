"""The medial axis by shrinking balls (Ma, Bae and Choi 2012), with the denoising of Peters (2018)."""

import numpy as np

from midrib.errors import MidribError
from midrib.geometry.points import as_points, localised, unit_normals
from midrib.geometry.sampling import point_spacing
from midrib.geometry.tree import (
    Tree,
    Walk,
    build_tree,
    enter,
    first_child_of,
    is_leaf,
    leaf_points,
    leaves_under,
    new_walk,
    point_at,
    root,
    take_nearest,
)
from midrib.kernels.jit import inlined, kernel
from midrib.kernels.lanes import WIDTH, Lanes, filled, first_lane, minimum, smallest
from midrib.kernels.threads import in_parallel
from midrib.kernels.vectors import Point, dot, minus, plus, row_of, times
from midrib.medial.atoms import RADIUS_IN_SPACINGS, Atoms, Balls

_MAX_ROUNDS = 30
_TOUCHING = np.float32(1e-5)  # a point this close to a ball's surface is on it


def medial_axis(
    xyz: np.ndarray,
    normals: np.ndarray,
    radius: float | None = None,
    planar_deg: float = 32.0,
    preserve_deg: float = 20.0,
) -> Atoms:
    """Return each point's largest empty balls, behind and in front of the surface.

    Args:
        normals: pointing into free space. A point whose normal is zero or NaN gets no valid ball.
        radius: where shrinking starts; by default 64 point spacings.
        planar_deg: a ball whose first contact has a smaller separation angle does not shrink at all.
        preserve_deg: a ball stops shrinking before a later contact with a smaller separation angle.
    """
    xyz = as_points(xyz)
    points, normals = localised(xyz), unit_normals(normals, len(xyz))
    if radius is None:
        radius = RADIUS_IN_SPACINGS * point_spacing(points) or 1.0
    if not 0 < radius < np.inf:
        raise MidribError(f"radius must be a positive length, not {radius}")
    if not (0 <= planar_deg <= 180 and 0 <= preserve_deg <= 180):
        raise MidribError(
            f"planar_deg and preserve_deg must be from 0 to 180, not {planar_deg} and {preserve_deg}"
        )
    # The second rule spares any ball whose radius is under its chord, which is so from 60 degrees up.
    limits = np.sin(np.radians([planar_deg, min(preserve_deg, 60)]) / 2)

    sides = [
        Balls(xyz, direction, np.full(len(xyz), radius, np.float32), np.full(len(xyz), -1, np.int32))
        for direction in (-normals, normals)
    ]
    if len(xyz):
        tree = build_tree(points)
        for side in sides:
            in_parallel(_shrink, len(xyz), tree, side.towards_centre, *limits, side.radius, side.touched)
    return Atoms(*sides)


@kernel
def _shrink(
    first: int,
    last: int,
    tree: Tree,
    directions: np.ndarray,
    planar_sine: float,
    preserve_sine: float,
    radii: np.ndarray,
    touched: np.ndarray,
) -> None:
    walk, order = new_walk(), tree.order
    for slot in range(first, last):
        row = order[slot]
        point, direction, least_sine = point_at(tree, slot), row_of(directions, row), planar_sine
        for _ in range(_MAX_ROUNDS if dot(direction, direction) else 0):
            intruder = _deepest_inside(tree, walk, point, direction, radii[row])
            if intruder < 0:
                break
            chord = minus(point_at(tree, intruder), point)
            along, squared = dot(chord, direction), dot(chord, chord)
            if along < least_sine * np.sqrt(squared):  # the ratio is the sine of half the separation
                break
            radii[row], touched[row], least_sine = squared / (along + along), order[intruder], preserve_sine


@inlined
def _deepest_inside(tree: Tree, walk: Walk, point: Point, direction: Point, radius: float) -> int:
    """Return the slot of the point nearest to a ball's centre, or -1 if the ball is empty."""
    centre, diameter = plus(point, times(direction, radius)), times(direction, radius + radius)
    # Points are ranked by distance² − radius², worked out from `point`: float32 would lose it otherwise.
    deepest, least_power = -1, -(radius + radius) * _TOUCHING
    depth = 0
    enter(tree, walk, depth, root(tree), centre, centre)
    while depth >= 0:
        node = take_nearest(walk, depth, radius * radius + least_power)
        if node < 0:
            depth -= 1
        elif is_leaf(tree, first_child_of(tree, node)):
            # Testing all 64 points costs less than choosing among their leaves.
            least = filled(least_power)
            for leaf in leaves_under(tree, node):
                least = minimum(least, _powers(tree, leaf, point, diameter))
            if least < least_power:
                deepest, least_power = node, smallest(least)
        else:
            depth += 1
            enter(tree, walk, depth, node, centre, centre)
    return _slot_with(tree, deepest, point, diameter, least_power) if deepest >= 0 else -1


@inlined
def _slot_with(tree: Tree, node: int, point: Point, diameter: Point, power: float) -> int:
    matches = 0
    for leaf in leaves_under(tree, node):
        matches |= (_powers(tree, leaf, point, diameter) <= power) << WIDTH * (
            leaf - first_child_of(tree, node)
        )
    return WIDTH * first_child_of(tree, node) + first_lane(matches)


@inlined
def _powers(tree: Tree, leaf: int, point: Point, diameter: Point) -> Lanes:
    chords = minus(leaf_points(tree, leaf), point)
    return dot(chords, minus(chords, diameter))
