"""The segments of 3D Entangled Forests (Wolf et al. 2016): neighbouring supervoxels that are alike."""

import numpy as np

from midrib.errors import MidribError
from midrib.geometry.cells import least_per_cell
from midrib.geometry.colour import delta_e94, lab_of
from midrib.geometry.components import components
from midrib.geometry.links import distinct_links, links_where
from midrib.geometry.voxels import Voxels, voxelise
from midrib.kernels.threads import in_slices, thread_map
from midrib.partition.supervoxels import Means, check_sizes, cluster, is_inner, means_of

VOXEL_IN_SPACINGS = 1.5
_STEP_PER_SEED = 0.3  # what a step as high as a seed is wide adds to the distance
_TINY = 3  # voxels


def segments(
    xyz: np.ndarray, rgb: np.ndarray | None, voxel: float, seeds: list[float], threshold: float = 0.03
) -> list[np.ndarray]:
    """Return, for each of `seeds`, each point's segment, as int32 from 0 without gaps.

    Neighbours merge if they differ by at most `threshold` in colour, normal and plane together. The other
    arguments are those of `supervoxels`.
    """
    if not threshold >= 0:
        raise MidribError(f"threshold must be zero or more, not {threshold:g}")
    check_sizes(voxel, min(seeds))
    voxels, voxel_of_point = voxelise(xyz, rgb, voxel)
    return thread_map(lambda seed: _merged(voxels, seed / voxel, threshold).take(voxel_of_point), seeds)


def _merged(voxels: Voxels, seed: float, threshold: float) -> np.ndarray:
    voxels, parts = cluster(voxels, seed)
    sizes = np.bincount(parts)
    is_border = in_slices(lambda rows: ~is_inner(voxels, parts, rows), len(parts))
    links = distinct_links(parts.take(links_where(voxels.neighbours, is_border)))[0]
    distances = _distances(means_of(voxels, parts, len(sizes)), links, seed)
    merged = components(links[distances <= threshold], len(sizes))
    hosts = _hosts(np.bincount(merged, sizes) <= _TINY, merged[links], distances)
    return hosts[merged].take(parts)


def _distances(means: Means, links: np.ndarray, seed: float) -> np.ndarray:
    looks = means.centres, lab_of(means.colours), means.normals

    def between(rows: slice) -> np.ndarray:
        centres, labs, normals = (values.take(links[rows].T, axis=0) for values in looks)
        turn = 1 - np.abs(np.einsum("ij,ij->i", *normals))
        step = np.abs(np.einsum("eij,ij->ei", normals, centres[1] - centres[0])).max(axis=0)
        return delta_e94(*labs) / 100 + turn + _STEP_PER_SEED / seed * step

    return in_slices(between, len(links))


def _hosts(is_tiny: np.ndarray, links: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """Renumber segments so that each tiny one joins the neighbour most like it. It bridges no others."""
    links, distances = np.vstack([links, links[:, ::-1]]), np.tile(distances, 2)
    is_exit = is_tiny[links[:, 0]] & (links[:, 0] != links[:, 1])
    links, distances = links[is_exit], distances[is_exit]
    guests, guest_of_link = np.unique(links[:, 0], return_inverse=True)
    chosen = least_per_cell(guest_of_link.astype(np.int32), distances.astype(np.float32), len(guests))
    return components(links[chosen], len(is_tiny))
