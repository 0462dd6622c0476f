"""Compile the kernels once, before many jobs would each do so."""

import numpy as np

from midrib.geometry.farthest import farthest_in_tree
from midrib.geometry.ground import height_above_ground
from midrib.geometry.normals import estimate_normals
from midrib.geometry.orientation import orient_normals
from midrib.geometry.points import localised
from midrib.geometry.sampling import voxel_sample
from midrib.geometry.tree import build_tree
from midrib.geometry.within import ball_query, nearest_to
from midrib.kernels.store import cache_folder
from midrib.medial.balls import medial_axis


def warm_up() -> None:
    done = cache_folder() / "compiled"
    if done.exists() or not done.parent.is_dir():
        return
    xyz = np.random.default_rng(0).random((500, 3)) * [10, 10, 0.1]
    voxel_sample(xyz, 0.5)
    height_above_ground(xyz, 0.5)
    medial_axis(xyz, orient_normals(xyz, estimate_normals(xyz)))
    points = localised(xyz)
    tree = build_tree(points)
    ball_query(tree, points[farthest_in_tree(tree, 4)], 1.0, 4)
    nearest_to(tree, points[0], 4)
    done.touch()
