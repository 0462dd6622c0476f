"""The segments of 3D Entangled Forests (Wolf et al. 2016): neighbouring supervoxels that are alike."""

import numpy as np

from midrib.errors import MidribError
from midrib.geometry.cells import least_per_cell
from midrib.geometry.colour import delta_e94, lab_of
from midrib.geometry.links import components, distinct_links, links_where
from midrib.geometry.points import as_points
from midrib.geometry.sampling import point_spacing
from midrib.partition.supervoxels import Means, means_of, voxel_partition

VOXEL_IN_SPACINGS = 1.5
SEED_IN_VOXELS = 4.0
_STEP_PER_SEED = 0.3  # what a step as high as a seed is wide adds to the distance
_TINY = 3  # voxels


def segments(
    xyz: np.ndarray,
    rgb: np.ndarray | None,
    voxel: float | None = None,
    seed: float | None = None,
    threshold: float = 0.03,
) -> np.ndarray:
    """Return each point's segment, as int32 from 0 without gaps.

    Args:
        xyz: (n, 3) positions.
        rgb: (n, 3) from 0 to 1, or integers from 0 to 255, or None.
        voxel: as for `supervoxels`; by default `VOXEL_IN_SPACINGS` times the point spacing.
        seed: as for `supervoxels`; by default `SEED_IN_VOXELS` times the voxel.
        threshold: neighbours merge if they differ by no more in colour, normal and plane together.
    """
    if not threshold >= 0:
        raise MidribError(f"threshold must be zero or more, not {threshold:g}")
    if voxel is None:
        # Rounded, so that the last digits of the coordinates do not move the grid.
        voxel = VOXEL_IN_SPACINGS * float(f"{point_spacing(as_points(xyz)) or 1:.2g}")
    if seed is None:
        seed = SEED_IN_VOXELS * voxel
    voxels, parts, voxel_of_point = voxel_partition(xyz, rgb, voxel, seed)
    sizes = np.bincount(parts)
    is_border = parts.take(voxels.neighbours) != parts[:, None]
    links = distinct_links(parts.take(links_where(voxels.neighbours, is_border)))[0]
    distances = _distances(means_of(voxels, parts, len(sizes)), links, seed / voxel)
    merged = components(links[distances <= threshold], len(sizes))
    hosts = _hosts(np.bincount(merged, sizes) <= _TINY, merged[links], distances)
    return hosts[merged].take(parts).take(voxel_of_point)


def _distances(means: Means, links: np.ndarray, seed: float) -> np.ndarray:
    centres, labs, normals = (
        values.take(links.T, axis=0) for values in (means.centres, lab_of(means.colours), means.normals)
    )
    turn = 1 - np.abs(np.einsum("ij,ij->i", *normals))
    step = np.abs(np.einsum("eij,ij->ei", normals, centres[1] - centres[0])).max(axis=0)
    return delta_e94(*labs) / 100 + turn + _STEP_PER_SEED / seed * step


def _hosts(is_tiny: np.ndarray, links: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """Renumber segments so that each tiny one joins the neighbour most like it. It bridges no others."""
    links, distances = np.vstack([links, links[:, ::-1]]), np.tile(distances, 2)
    is_exit = is_tiny[links[:, 0]] & (links[:, 0] != links[:, 1])
    links, distances = links[is_exit], distances[is_exit]
    guests, guest_of_link = np.unique(links[:, 0], return_inverse=True)
    chosen = least_per_cell(guest_of_link.astype(np.int32), distances.astype(np.float32), len(guests))
    return components(links[chosen], len(is_tiny))
