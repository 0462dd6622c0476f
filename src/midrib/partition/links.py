"""Links between points, as int32 rows with each undirected link once."""

import numpy as np

from midrib.geometry.cells import grid_of, least_per_cell
from midrib.geometry.links import border_links, distinct_links, links_where, nearest_others
from midrib.geometry.neighbours import knn
from midrib.geometry.points import as_points, localised, origin_of
from midrib.geometry.sampling import SAME_PLACE, point_spacing, voxel_sample
from midrib.kernels.jit import kernel
from midrib.kernels.threads import in_parallel

_FLAT = 1e-6  # a cloud has no extent along an axis that is shorter than this share of its longest
_STRAY = 1000  # times the radius that holds 99% of the points
_FINE_LINKS = 10
_COARSE_LINKS = 16
_OCTANTS = 8  # however large the voxels, this many meet at the origin
_FIRST_VOXEL_IN_SPACINGS = 3
_CLEARANCE = 0.3  # a link spans a gap if no point is within this share of its length from its middle


def weighted_links(xyz: np.ndarray, k: int = 10) -> tuple[np.ndarray, np.ndarray]:
    """Return the links from each point to its `k` nearest others, and float32 weights to partition by.

    A link of length d weighs 1 / (1 + d / mean d), and twice that if each end chose the other.
    """
    neighbours, distances = nearest_others(xyz, k)
    votes = np.empty(neighbours.shape, np.uint8)
    in_parallel(_count_votes, len(neighbours), neighbours, votes)
    kept = votes > 0
    mean = np.float32(distances.mean(dtype=np.float64) if distances.any() else 1)
    return links_where(neighbours, kept), votes[kept] / (1 + distances[kept] / mean)


def delaunay_links(xyz: np.ndarray) -> np.ndarray:
    """Return the edges of the Delaunay triangulation, in as many dimensions as the cloud has.

    A copy of a point is linked to that point alone.
    """
    from scipy.spatial import Delaunay  # slow to import, and only needed here

    points = _in_own_dimensions(xyz)
    if points.shape[1] < 2:
        order = np.argsort(points.sum(axis=1), kind="stable")
        return distinct_links(np.c_[order[:-1], order[1:]])[0]
    mesh = Delaunay(points)
    starts, others = mesh.vertex_neighbor_vertices
    own = np.repeat(np.arange(len(points)), np.diff(starts))
    links = np.vstack([np.c_[own, others][own < others], mesh.coplanar[:, [0, 2]]])
    return distinct_links(links[links.max(axis=1) < len(points)])[0]  # Qhull adds a point at infinity


def multiscale_links(xyz: np.ndarray, partition: np.ndarray) -> np.ndarray:
    """Return a quick stand-in for those of `delaunay_links` that run between two parts.

    These are the links to a few neighbours, and those in ever coarser samples that span empty space.
    """
    points = localised(xyz)
    # Copies would use up each other's neighbours, so one of them stands for all.
    grid, places = grid_of(points, SAME_PLACE)
    originals = least_per_cell(places, np.arange(len(points)), grid.occupied).astype(np.int32)
    points, parts = points.take(originals, axis=0), partition.take(originals)
    copies = np.flatnonzero(parts.take(places) != partition).astype(np.int32)

    coarse = _coarse_links(points, parts)
    links = np.vstack([border_links(points, _FINE_LINKS, parts), coarse[_span_gaps(points, coarse)]])
    return distinct_links(np.vstack([originals.take(links), np.c_[copies, originals[places[copies]]]]))[0]


def _coarse_links(points: np.ndarray, parts: np.ndarray) -> np.ndarray:
    links, sample = [np.empty((0, 2), np.int32)], np.arange(len(points), dtype=np.int32)
    voxel = _FIRST_VOXEL_IN_SPACINGS * point_spacing(points)
    while len(sample) > _OCTANTS:
        kept = voxel_sample(points, voxel)
        sample, points, voxel = sample[kept], points.take(kept, axis=0), 2 * voxel
        links.append(sample.take(border_links(points, _COARSE_LINKS, parts[sample])))
    return distinct_links(np.vstack(links))[0]


def _span_gaps(points: np.ndarray, links: np.ndarray) -> np.ndarray:
    if len(links) == 0:
        return np.empty(0, np.bool_)
    starts, stops = points.take(links.T, axis=0)
    clearance = knn(points, 1, (starts + stops) / 2)[1][:, 0]
    return clearance > _CLEARANCE * np.linalg.norm(stops - starts, axis=1)


def _in_own_dimensions(xyz: np.ndarray) -> np.ndarray:
    """Return float64 positions along those principal axes that the cloud extends in."""
    localised(xyz)  # refuses coordinates that are not finite
    points = as_points(xyz) - origin_of(xyz)
    if len(points) == 0:
        return points[:, :0]
    points = _with_strays_drawn_in(points)
    _, extents, axes = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    return points @ axes[extents > _FLAT * extents[0]].T


def _with_strays_drawn_in(points: np.ndarray) -> np.ndarray:
    """One point left at zero in a georeferenced cloud would otherwise cost Qhull all its precision."""
    distances = np.linalg.norm(points, axis=1, keepdims=True)
    limit = _STRAY * np.quantile(distances, 0.99, method="lower")
    return points * (limit / np.maximum(distances, limit)) if limit else points


@kernel
def _count_votes(first: int, last: int, neighbours: np.ndarray, votes: np.ndarray) -> None:
    """Give 1 to a neighbour that does not choose the point back; else 2 at one end and 0 at the other."""
    k = neighbours.shape[1]
    for i in range(first, last):
        for rank in range(k):
            j, mutual = neighbours[i, rank], False
            for other in range(k):
                mutual |= neighbours[j, other] == i
            votes[i, rank] = 2 * (i < j) if mutual else 1
