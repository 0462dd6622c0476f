"""Time every reader, writer, stage and model, through each interface, on clouds of each size and kind.

All of it takes many hours on two cores; the options choose a part. It needs Linux.
"""

import argparse
import csv
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import timings
from scenes import SOURCES, write_dataset
from timings import OPEN_POINT_CLASS_Y, Timing

TASKS = "files", "stages", "features", "train", "predict"
EXPERIMENTS = "best", "3def", "mat_rs", "spg", "jsis3d", "pointnet"
INTERFACES = "Python", "midrib", "Snakemake"
MODEL_POINTS = 200_000  # The models that label are trained on a cloud of this size.
MOST_GROWTH = 1.2  # in the time for each point, over a tenfold size


def apart(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def measure_y(data: Path) -> float:
    from harness import training_million, yardstick

    return yardstick(training_million(data / "ahn"))


def cloud_file(options: argparse.Namespace, kind: str, points: int) -> Path:
    folder = options.scratch.absolute() / f"{kind}_{points}"
    if not (folder / "dataset.yaml").exists():
        apart(write_dataset, options.data, kind, points, folder)
    return folder / "train" / "cloud.laz"


def model_file(options: argparse.Namespace, kind: str, experiment: str) -> Path:
    """The awkward kinds are labelled by a model of the plain scans, as they would be in use."""
    source = cloud_file(options, "shuffled" if SOURCES[kind] == "ign" else kind, MODEL_POINTS)
    if not (model := source.parents[1] / f"{experiment}.midrib").exists():
        apart(timings.training, source, experiment, options.steps)
    return model


def measure(options: argparse.Namespace, kind: str, points: int) -> Iterator[Timing]:
    source = cloud_file(options, kind, points)
    if "files" in options.tasks:
        for suffix, function in product(timings.SUFFIXES, [timings.writing, timings.reading]):
            yield from apart(function, source, suffix)
    if "stages" in options.tasks:
        yield from apart(timings.stages, source, "indoor" if kind == "indoor" else "outdoor")
    if "features" in options.tasks:
        yield from apart(timings.features, source)
    for experiment in options.experiments:
        if "train" in options.tasks:
            yield from apart(timings.training, source, experiment, options.steps)
        for interface in options.interfaces if "predict" in options.tasks else ():
            yield from apart(timings.predicting, source, model_file(options, kind, experiment), interface)


def print_steep_growth(seconds: dict[tuple[str, str, str, int], float]) -> None:
    for (*case, points), small in seconds.items():
        if (growth := seconds.get((*case, 10 * points), 0) / small) > 10 * MOST_GROWTH:
            print(f"{', '.join(case)}: ten times {points:,} points take {growth:.1f} times as long")


def parse_options(scratch: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a data root with ahn, kitti, nyu and ign")
    parser.add_argument(
        "--points", type=lambda text: int(float(text)), nargs="+", default=[10**4, 10**6, 10**7]
    )
    for name, choices in (
        ("kinds", SOURCES),
        ("tasks", TASKS),
        ("experiments", EXPERIMENTS),
        ("interfaces", INTERFACES),
    ):
        parser.add_argument(f"--{name}", nargs="+", choices=choices, default=list(choices))
    parser.add_argument("--steps", type=int, default=20, help="of each training")
    parser.add_argument(
        "--scratch", type=Path, default=Path(scratch), help="to keep the clouds and models in"
    )
    parser.add_argument("--out", type=Path, default=Path("results/timings.csv"))
    return parser.parse_args()


def main(options: argparse.Namespace) -> None:
    y, seconds = apart(measure_y, options.data), {}
    print(f"Y is {y:.2f} s. OpenPointClass was not run; {OPEN_POINT_CLASS_Y} Y a million points stands in.\n")
    print("| Kind | Points | Task | Through | Cold, s | Warm, s | Peak GB | Peer | Peer, s |")
    print("|---|--:|---|---|--:|--:|--:|---|--:|")
    options.out.parent.mkdir(parents=True, exist_ok=True)
    with options.out.open("w", buffering=1, newline="") as file:
        (table := csv.writer(file)).writerow(["kind", "points", *Timing._fields, "y"])
        for kind, points in product(options.kinds, options.points):
            for timing in measure(options, kind, points):
                if kind == "airborne" and timing.task.startswith("predict") and timing.interface != "Python":
                    timing = timing._replace(
                        peer="OpenPointClass", peer_seconds=OPEN_POINT_CLASS_Y * y * points / 1e6
                    )
                table.writerow([kind, points, *timing, y])
                cells = [f"{cell:.3g}" if isinstance(cell, float) else cell or "" for cell in timing]
                print(f"| {kind} | {points:,} | {' | '.join(cells)} |", flush=True)
                is_repeated = timing.interface == "Python" and timing.warm
                seconds[kind, timing.task, timing.interface, points] = (
                    timing.warm if is_repeated else timing.cold
                )
    print_steep_growth(seconds)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(parse_options(folder))
