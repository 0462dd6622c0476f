"""Turning normals towards free space.

Neighbours are joined into patches of one sign, smoothest links first. Each patch sums its points' evidence
of which side is free, and two patches that are both sure and disagree stay apart. So signs spread over
smooth surfaces into places that no ray can judge, but cannot leak round a crease.
"""

from typing import Literal, get_args

import numpy as np

from midrib.cloud import Scene
from midrib.errors import MidribError
from midrib.geometry.cells import least_per_cell
from midrib.geometry.free_space import free_side
from midrib.geometry.neighbours import search
from midrib.geometry.points import localised, unit_normals
from midrib.geometry.tree import Tree, build_tree
from midrib.kernels.jit import inlined, kernel
from midrib.kernels.prefetch import prefetch
from midrib.kernels.threads import in_parallel
from midrib.kernels.vectors import dot, minus, row_of

Method = Literal["free_space", "spanning_tree"]

_LINKS = 6
_COST_LEVELS = 1 << 16  # few enough to sort by counting
_AHEAD = 16  # links
_DOUBT = 0.3  # evidence that keeps two patches apart at a link of cost 1; smoother links take much more


def orient_normals(
    xyz: np.ndarray, normals: np.ndarray, scene: Scene = "outdoor", method: Method = "free_space"
) -> np.ndarray:
    """Return unit normals that point into free space. The z axis must point up.

    The method `spanning_tree` is Hoppe's plain propagation, from a highest point that faces up outdoors
    and down indoors. Normals that are zero or NaN come back as zero.
    """
    for name, value, choices in ("scene", scene, get_args(Scene)), ("method", method, get_args(Method)):
        if value not in choices:
            raise MidribError(f"{name} must be {' or '.join(choices)}, not {value!r}")
    points, normals = localised(xyz), unit_normals(normals, len(xyz))
    if len(points) == 0:
        return normals
    normals *= np.where(normals[:, 2:] < 0, np.float32(-1), np.float32(1))  # where nothing decides, face up

    tree, by_rays = build_tree(points), method == "free_space"
    evidence = free_side(points, normals, scene, tree.order) if by_rays else np.zeros(len(points))
    patches, signs = np.arange(len(points), dtype=np.int32), np.ones(len(points), np.int8)
    links, ends = _links_by_cost(tree, points, normals, float(by_rays))
    _join_patches(links, ends, evidence.copy(), patches, signs, np.ones(len(points), np.int32))

    patches = (np.cumsum(patches == np.arange(len(points))) - 1).take(patches)
    if by_rays:
        votes = np.bincount(patches, signs * (evidence + 1e-3 * normals[:, 2]))
    else:
        highest = least_per_cell(patches, -points[:, 2], patches.max() + 1)
        votes = signs[highest] * normals[highest, 2] * (1 if scene == "outdoor" else -1)
    return normals * np.where(votes[patches] < 0, -signs, signs)[:, None]


def _links_by_cost(
    tree: Tree, points: np.ndarray, normals: np.ndarray, step_weight: float
) -> tuple[np.ndarray, ...]:
    """Return the links, cheapest first, and where those of each cost end.

    Where two normals disagree, the link's second point is stored as its complement.
    """
    neighbours = search(tree, tree, min(_LINKS + 1, len(points)))[0][:, 1:]
    costs, links = np.empty(neighbours.shape, np.uint16), np.empty((neighbours.size, 2), np.int32)
    in_parallel(_link_costs, len(points), points, normals, neighbours, step_weight, costs)
    return links, _sort_links(neighbours, costs, links)


@kernel
def _link_costs(
    first: int,
    last: int,
    points: np.ndarray,
    normals: np.ndarray,
    neighbours: np.ndarray,
    step_weight: float,
    costs: np.ndarray,
) -> None:
    """Charge for the turn between two normals, and for a step off the plane, as across a thin wall."""
    for i in range(first, last):
        for rank in range(neighbours.shape[1]):
            j = neighbours[i, rank]
            own, other, link = (
                row_of(normals, i),
                row_of(normals, j),
                minus(row_of(points, j), row_of(points, i)),
            )
            step = max(dot(own, link) ** 2, dot(other, link) ** 2) / (dot(link, link) + 1e-30)
            cost = max(1 - abs(dot(own, other)), step_weight * step)
            costs[i, rank] = min(cost, 1.0) * (_COST_LEVELS - 1)
            neighbours[i, rank] = j if dot(own, other) >= 0 else ~j


@kernel
def _sort_links(neighbours: np.ndarray, costs: np.ndarray, links: np.ndarray) -> np.ndarray:
    places = np.zeros(_COST_LEVELS + 1, np.int64)
    for i in range(len(costs)):
        for rank in range(costs.shape[1]):
            places[costs[i, rank] + 1] += 1
    for cost in range(_COST_LEVELS):
        places[cost + 1] += places[cost]
    for i in range(len(costs)):
        for rank in range(costs.shape[1]):
            place = places[costs[i, rank]]
            links[place, 0], links[place, 1], places[costs[i, rank]] = i, neighbours[i, rank], place + 1
    return places


@kernel
def _join_patches(
    links: np.ndarray,
    ends: np.ndarray,
    evidence: np.ndarray,
    parents: np.ndarray,
    signs: np.ndarray,
    sizes: np.ndarray,
) -> None:
    """Kruskal's algorithm with signs. Leave each point's patch in `parents`, and its sign within that."""
    cost = 0
    for link in range(len(links)):
        coming = min(link + _AHEAD, len(links) - 1)
        prefetch(parents, links[coming, 0])
        prefetch(signs, links[coming, 0])
        while ends[cost] <= link:
            cost += 1
        i, j = links[link, 0], links[link, 1]
        (a, sign_i), (b, sign_j) = _find(parents, signs, i), _find(parents, signs, max(j, ~j))
        if a == b:
            continue
        sign = sign_i * sign_j * (1 if j >= 0 else -1)
        sureness = min(abs(evidence[a]), abs(evidence[b]))
        if sign * evidence[a] * evidence[b] < 0 and sureness * (cost / _COST_LEVELS) ** 2 > _DOUBT:
            continue
        if sizes[a] < sizes[b]:
            a, b = b, a
        parents[b], signs[b] = a, sign
        sizes[a] += sizes[b]
        evidence[a] += sign * evidence[b]
    for point in range(len(parents)):
        parents[point], signs[point] = _find(parents, signs, point)


@inlined
def _find(parents: np.ndarray, signs: np.ndarray, point: int) -> tuple[np.int64, int]:
    patch, sign = np.int64(point), 1
    while parents[patch] != patch:
        patch, sign = parents[patch], sign * signs[patch]
    parents[point], signs[point] = patch, sign
    return patch, sign
