"""The clouds, the clock and the table that the benchmarks share."""

import argparse
import statistics
import time
from collections.abc import Callable, Iterable
from itertools import count, cycle
from pathlib import Path

import numpy as np
from pykdtree.kdtree import KDTree

import midrib
from midrib.simulate import room, town

POINTS = 1_000_000
DATASETS = {"airborne": "ahn", "street": "kitti", "indoor": "nyu"}


def clouds_from_arguments(description: str | None) -> dict[str, np.ndarray]:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "data", nargs="?", type=Path, help="a data root with ahn, kitti and nyu; without it, simulated clouds"
    )
    data = parser.parse_args().data
    if data is None:
        scenes = {"simulated town": town, "simulated rooms": room}
        return {name: side_by_side(scene(seed).xyz for seed in count()) for name, scene in scenes.items()}
    return {kind: training_million(data / name) for kind, name in DATASETS.items()}


def training_million(dataset: Path) -> np.ndarray:
    return side_by_side(midrib.read(path).xyz for path in cycle(sorted((dataset / "train").iterdir())))


def side_by_side(scans: Iterable[np.ndarray]) -> np.ndarray:
    """Lay scans along x, and cut the row at a million points."""
    parts, end = [], 0.0
    for xyz in scans:
        parts.append(xyz - xyz.min(axis=0) + [end, 0, 0])
        end = parts[-1][:, 0].max() + 0.1
        if sum(map(len, parts)) >= POINTS:
            break
    xyz = westernmost(np.concatenate(parts), POINTS)
    return (xyz - xyz.mean(axis=0)).astype(np.float32)


def westernmost(xyz: np.ndarray, points: int) -> np.ndarray:
    return xyz[np.sort(np.argsort(xyz[:, 0], kind="stable")[:points])]


def seconds(work: Callable[[], object], runs: int = 3) -> float:
    """Return the median time, after one run that compiles and warms caches."""
    times = []
    for _ in range(runs + 1):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def yardstick(xyz: np.ndarray) -> float:
    """Y: the seconds that pykdtree takes to build its tree and find 10 neighbours of every point."""
    return seconds(lambda: KDTree(xyz).query(xyz, 10))


def print_header(title: str) -> None:
    print(f"\n{title}\n")
    print("| Task | Midrib, s | Fastest peer | Peer, s | Ratio | Target |\n|---|--:|---|--:|--:|--:|")


def print_row(task: str, ours: float, peer: str, theirs: float, target: float) -> None:
    verdict = "" if theirs / ours >= target else " MISSED"
    print(
        f"| {task} | {ours:.3g} | {peer} | {theirs:.3g} | {theirs / ours:.1f}× | {target}×{verdict} |",
        flush=True,
    )
