"""Time the geometry kernels beside their peers, on a million points of each kind."""

from collections.abc import Callable
from functools import partial

import fpsample
import numpy as np
import open3d
import pgeof
from harness import clouds_from_arguments, print_header, print_row, seconds, westernmost, yardstick
from pykdtree.kdtree import KDTree

import midrib
from midrib.geometry.farthest import farthest_points
from midrib.geometry.sampling import inliers, point_spacing, voxel_sample
from midrib.geometry.shape import shape_features

# pip cannot install masbcpp. These are its times on the airborne cloud, in Y, by initial radius in metres.
MASBCPP_IN_Y = {20: 10.8, 200: 28.0}
PCL_SUPERVOXELS_IN_Y = 4.0  # nor PCL; likewise on the airborne cloud


def compare(
    task: str, target: float, ours: Callable[[], object], peers: dict[str, Callable[[], object]]
) -> None:
    times = {name: seconds(work) for name, work in peers.items()}
    fastest = min(times, key=times.__getitem__)
    print_row(task, seconds(ours), fastest, times[fastest], target)


def in_open3d(xyz: np.ndarray) -> open3d.geometry.PointCloud:
    return open3d.geometry.PointCloud(open3d.utility.Vector3dVector(xyz.astype(np.float64)))


def neighbours(xyz: np.ndarray, k: int) -> None:
    peers = {"pykdtree": lambda: KDTree(xyz).query(xyz, k), "pgeof": lambda: pgeof.knn_search(xyz, xyz, k)}
    compare(f"Tree and {k} neighbours", 2, lambda: midrib.knn(xyz, k), peers)


def normals(xyz: np.ndarray) -> None:
    search, theirs = open3d.geometry.KDTreeSearchParamKNN(16), in_open3d(xyz)
    compare(
        "Normals, k = 16",
        2,
        lambda: midrib.estimate_normals(xyz, 16),
        {"Open3D": lambda: theirs.estimate_normals(search)},
    )

    part = westernmost(xyz, 100_000)
    unoriented, their_part = midrib.estimate_normals(part), in_open3d(part)
    their_part.estimate_normals(search)
    peers = {"Open3D": lambda: their_part.orient_normals_consistent_tangent_plane(6)}
    compare("Orientation, 100,000 points", 10, lambda: midrib.orient_normals(part, unoriented), peers)


def shapes(xyz: np.ndarray, k: int) -> None:
    starts = np.arange(0, k * len(xyz) + 1, k, dtype=np.uint32)
    peers = {"pgeof": lambda: pgeof.compute_features(xyz, pgeof.knn_search(xyz, xyz, k)[0].ravel(), starts)}
    compare(f"Shape features, k = {k}", 2, lambda: shape_features(xyz, k), peers)


def thinning(xyz: np.ndarray) -> None:
    theirs, size = in_open3d(xyz), float(f"{1.5 * point_spacing(xyz):.1g}")
    compare(
        f"Voxels of {size} m",
        3,
        lambda: voxel_sample(xyz, size),
        {"Open3D": lambda: theirs.voxel_down_sample(size)},
    )
    peers = {"Open3D": lambda: theirs.remove_statistical_outlier(20, 2.0)}
    compare("Outliers, k = 20", 2, lambda: inliers(xyz, 20, 2.0), peers)

    block = westernmost(xyz, 16_384)
    peers = {
        f"fpsample, h = {h}": partial(fpsample.bucket_fps_kdline_sampling, block, 4096, h)
        for h in (3, 5, 7, 9)
    }
    compare("Farthest points, 16,384 to 4,096", 2, lambda: farthest_points(block, 4096), peers)


def medial_axis(xyz: np.ndarray, y: float, has_peer: bool) -> None:
    unoriented = midrib.estimate_normals(xyz)
    for radius, peer_in_y in MASBCPP_IN_Y.items():
        ours = seconds(
            lambda r=radius: [side.centre for side in midrib.medial_axis(xyz, unoriented, r, 32, 20)]
        )
        task = f"Medial axis from {radius} m ({ours / y:.1f} Y)"
        if has_peer:
            print_row(task, ours, f"masbcpp, taken as {peer_in_y} Y", peer_in_y * y, 4)
        else:
            print(f"| {task} | {ours:.3g} | none measured | | | |")


def supervoxels(xyz: np.ndarray, y: float) -> None:
    ours = seconds(lambda: midrib.supervoxels(xyz, None, voxel=0.5, seed=3.0))
    task = f"Supervoxels of 3 m from voxels of 0.5 m ({ours / y:.1f} Y)"
    print_row(task, ours, f"PCL, taken as {PCL_SUPERVOXELS_IN_Y} Y", PCL_SUPERVOXELS_IN_Y * y, 3)


if __name__ == "__main__":
    for kind, cloud in clouds_from_arguments(__doc__).items():
        y = yardstick(cloud)
        print_header(f"{kind}: Y = {y:.2f} s")
        neighbours(cloud, 10)
        neighbours(cloud, 32)
        normals(cloud)
        shapes(cloud, 32)
        thinning(cloud)
        medial_axis(cloud, y, has_peer=kind == "airborne")
        if kind == "airborne":
            supervoxels(cloud, y)
