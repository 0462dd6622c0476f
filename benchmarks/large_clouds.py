"""`midrib predict`, from LAZ to LAZ, on clouds of 1, 10 and 100 million points tiled from real scans."""

import argparse
from math import ceil, sqrt
from pathlib import Path
from tempfile import TemporaryDirectory

import laspy
import numpy as np
from harness import training_million, yardstick
from timings import OPEN_POINT_CLASS_Y, of_command

import midrib


def write_tiled(scan: Path, points: int, path: Path) -> None:
    """Lay copies of a scan in a square, mirrored so that their edges meet."""
    las = laspy.read(scan)
    side, stored = ceil(sqrt(points / len(las))), {axis: np.array(las[axis]) for axis in "XY"}
    with laspy.open(path, "w", header=las.header) as writer:
        for copy, start in enumerate(range(0, points, len(las))):
            for (axis, values), place in zip(stored.items(), divmod(copy, side), strict=True):
                local = values.max() - values if place % 2 else values - values.min()
                las[axis] = values.min() + local + place * (np.ptp(values) + 1)
            writer.write_points(las.points[: points - start])


def predict(model: Path, source: Path, copy: Path, *options: str) -> tuple[float, float]:
    """Return the seconds and the peak gigabytes of the whole command."""
    timing = of_command(
        "predict", "midrib", ["predict", model.absolute(), source, "-o", copy, *options], copy.parent
    )
    return timing.cold, timing.peak_gb


def print_agreement(model: Path, scan: Path, points: int, folder: Path) -> None:
    source, moved, copy = folder / "in.laz", folder / "moved.laz", folder / "out.laz"
    write_tiled(scan, points, source)
    las = laspy.read(source)
    las.header.offsets = las.points.offsets = las.header.offsets + np.array([6e6, 0, 0])
    las.write(moved)
    predict(model, source, copy, f"--tile-points={points}")
    untiled = midrib.read(copy).labels
    for name, path, tile_points in (
        ("In 4 tiles", source, points // 4),
        ("In about 40 tiles", source, points // 40),
        ("Moved by 6,000 km", moved, points),
    ):
        predict(model, path, copy, f"--tile-points={tile_points}")
        print(
            f"{name}: {np.mean(midrib.read(copy).labels == untiled):.2%} of labels as in one tile", flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a model trained on ahn")
    parser.add_argument("data", type=Path, help="a data root with ahn")
    parser.add_argument("--millions", type=float, nargs="*", default=[1, 10, 100])
    parser.add_argument("--agreement", type=float, default=4, metavar="MILLIONS", help="0 leaves it out")
    arguments = parser.parse_args()
    scan = next((arguments.data / "ahn" / "train").iterdir())
    y = yardstick(training_million(arguments.data / "ahn"))
    print(f"Y is {y:.2f} s. OpenPointClass was not run; {OPEN_POINT_CLASS_Y} Y a million points stands in.\n")
    print("| Million points | Seconds | Per million | Times as fast | Peak GB |\n|--:|--:|--:|--:|--:|")
    with TemporaryDirectory() as name:
        source, copy = Path(name, "in.laz"), Path(name, "out.laz")
        write_tiled(scan, 100_000, source)
        predict(arguments.model, source, copy)  # compiles the kernels
        for millions in arguments.millions:
            write_tiled(scan, round(millions * 1e6), source)
            seconds, peak = predict(arguments.model, source, copy)
            ratio = OPEN_POINT_CLASS_Y * y * millions / seconds
            print(
                f"| {millions:g} | {seconds:.1f} | {seconds / millions:.2f} | {ratio:.1f}× | {peak:.2f} |",
                flush=True,
            )
        if arguments.agreement:
            print_agreement(arguments.model, scan, round(arguments.agreement * 1e6), Path(name))


if __name__ == "__main__":
    main()
