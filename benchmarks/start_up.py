"""What scheduling, start-up and compilation cost a run on many small clouds.

The same jobs run again on as many files with next to no points, for one training step. Nearly all of that
time is overhead, so it is a bound from above. Before that they run with no kernel compiled.
"""

import argparse
import json
import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import yaml
from scenes import as_one
from timings import of_command

import midrib

_STRIDE = 200


def write_slivers(source: Path, spacing: float, folder: Path) -> None:
    """Give each split's first file some points of all, and the others none. Keep the spacing."""
    for split in filter(Path.is_dir, source.iterdir()):
        first, *others = paths = sorted(split.iterdir())
        cloud = as_one([midrib.read(path)[::_STRIDE] for path in paths])
        for path, points in [(first, cloud), *((path, cloud[:0]) for path in others)]:
            midrib.write(points, folder / path.relative_to(source))
    description = yaml.safe_load((source / "dataset.yaml").read_text())
    (folder / "dataset.yaml").write_text(yaml.safe_dump(description | {"spacing": spacing}))


def seconds_to_train(dataset: Path, experiment: str, folder: Path, *changes: str) -> float:
    shutil.rmtree(folder / "results", ignore_errors=True)
    arguments = ["train", dataset, "-e", experiment, "-o", "model.midrib", *changes]
    return of_command(experiment, "midrib", arguments, folder).cold


def main(dataset: Path, experiments: list[str], folder: Path) -> None:
    seconds_to_train(dataset, "3def", folder, "--set=model.trees=1")
    found = json.loads((folder / "results" / dataset.name / "stages" / "survey" / "found.json").read_text())
    write_slivers(dataset, found["spacing"], slivers := folder / "slivers")
    print("| Experiment | Whole run, s | Overhead, s | Share | Compilation, s |\n|---|--:|--:|--:|--:|")
    for experiment in experiments:
        with patch.dict(os.environ, NUMBA_CACHE_DIR=str(folder / "kernels" / experiment)):
            first, again = (
                seconds_to_train(slivers, experiment, folder, "--set=training.steps=1") for _ in range(2)
            )
            whole = seconds_to_train(dataset, experiment, folder)
        cells = f"{whole:.0f} | {again:.0f} | {again / whole:.0%} | {first - again:.0f}"
        print(f"| `{experiment}` | {cells} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path, help="such as nyu")
    parser.add_argument("--experiments", nargs="+", default=["best", "mat_rs", "spg", "3def"])
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        main(options.dataset.absolute(), options.experiments, Path(scratch))
