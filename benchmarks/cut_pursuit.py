"""Time cut pursuit beside its peers, and compare the energies that they reach."""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
import pgeof
from cut_pursuit_py import perform_cut_pursuit
from harness import print_header, print_row, seconds, training_million, yardstick

import midrib
from midrib.partition.cut_pursuit import energy

Graph = tuple[np.ndarray, np.ndarray, np.ndarray]

STRENGTH = 0.05
# pycut-pursuit's wheel needs numpy 1. These were measured on the airborne cloud, at that strength.
PYCUT_PURSUIT_IN_Y, PYCUT_PURSUIT_ENERGY = 7.4, 65_579
SCANS = 2


def graph_of(xyz: np.ndarray, *channels: np.ndarray) -> Graph:
    """Link 10 neighbours with unit weights. The signal is four shape features of 32, and the channels."""
    count = len(xyz)
    neighbours = pgeof.knn_search(xyz, xyz, 32)[0]
    shape = pgeof.compute_features(xyz, neighbours.ravel(), 32 * np.arange(count + 1, dtype=np.uint32))[:, :4]
    ends = np.sort(np.c_[np.arange(count).repeat(10), neighbours[:, 1:11].ravel()])
    keys = np.sort(ends[ends[:, 0] != ends[:, 1]] @ [count, 1])
    edges = np.column_stack(np.divmod(keys[np.diff(keys, prepend=-1) > 0], count))
    return np.column_stack([shape, *channels]), edges, np.ones(len(edges), np.float32)


def cut_pursuit_py(
    features: np.ndarray, edges: np.ndarray, weights: np.ndarray, strength: float
) -> np.ndarray:
    tails, heads = np.ascontiguousarray(edges.T, np.uint32)
    return perform_cut_pursuit(1.0, features.shape[1], features, strength * weights, tails, heads, False)


def airborne(data: Path) -> None:
    xyz = training_million(data / "ahn")
    graph, y = graph_of(xyz), yardstick(xyz)
    run = partial(midrib.cut_pursuit, *graph, STRENGTH)
    ours, labels = seconds(run), run()
    print_header(f"airborne: Y = {y:.2f} s")
    peer = f"pycut-pursuit, not run but taken as {PYCUT_PURSUIT_IN_Y} Y"
    print_row(
        f"Cut pursuit, {len(graph[1]):,} edges ({ours / y:.1f} Y)", ours, peer, PYCUT_PURSUIT_IN_Y * y, 2
    )
    reached = energy(*graph, STRENGTH, labels)
    print(f"\n{labels.max() + 1:,} parts of energy {reached:,.0f}, which is", end=" ")
    print(f"{reached / PYCUT_PURSUIT_ENERGY - 1:+.1%} from pycut-pursuit's recorded {PYCUT_PURSUIT_ENERGY:,}")


def beside_cut_pursuit_py(data: Path) -> None:
    print("\nMidrib / cut-pursuit-py, with colour where there is any\n")
    print("| Cloud | Points | Strength | Seconds | Parts | Energy | Change |\n|---|--:|--:|--:|--:|--:|--:|")
    for dataset in "kitti", "nyu":
        for path in sorted((data / dataset / "train").iterdir())[:SCANS]:
            cloud = midrib.read(path)
            colour = [cloud.channels["rgb"]] if "rgb" in cloud.channels else []
            graph = graph_of((cloud.xyz - cloud.xyz.mean(axis=0)).astype(np.float32), *colour)
            for strength in STRENGTH / 5, STRENGTH, STRENGTH * 10:
                runs = [partial(solve, *graph, strength) for solve in (midrib.cut_pursuit, cut_pursuit_py)]
                results = [run() for run in runs]
                times = " / ".join(f"{seconds(run, runs=1):.2f}" for run in runs)
                parts = " / ".join(f"{len(np.unique(labels)):,}" for labels in results)
                ours, theirs = (energy(*graph, strength, labels) for labels in results)
                print(
                    f"| {dataset} {path.stem} | {len(cloud):,} | {strength:g} | {times} | {parts} "
                    f"| {ours:,.0f} / {theirs:,.0f} | {ours / theirs - 1:+.1%} |",
                    flush=True,
                )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a data root with ahn, kitti and nyu")
    root = parser.parse_args().data
    airborne(root)
    beside_cut_pursuit_py(root)
