"""What `everything.py` times. Each function runs in a new process, so that its first call is a cold one."""

import os
import pkgutil
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

import midrib

OPEN_POINT_CLASS_Y = 24  # for a million airborne points, measured once beside Y
_SHORT_SECONDS = 3  # under which a warm time is the median of five
_LONG_SECONDS = 15  # beyond which cold and warm hardly differ, and only the first is run
_PLAIN_READERS = {
    "las": "laspy.read",
    "laz": "laspy.read",
    "pcd": "pypcd4.PointCloud.from_path",
    "csv": "pyarrow.csv.read_csv",
    "parquet": "pyarrow.parquet.read_table",
}
SUFFIXES = *_PLAIN_READERS, "ply", "npy", "npz", "e57"


class Timing(NamedTuple):
    task: str
    interface: str
    cold: float
    warm: float | None
    peak_gb: float
    peer: str | None = None
    peer_seconds: float | None = None


def of_call(task: str, work: Callable[[], object]) -> Timing:
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    cold = _seconds(work)
    repeats = 5 if cold < _SHORT_SECONDS else int(cold < _LONG_SECONDS)
    warm = statistics.median(_seconds(work) for _ in range(repeats)) if repeats else None
    kilobytes = re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[0]
    return Timing(task, "Python", cold, warm, int(kilobytes) * 1024 / 1e9)


def of_command(
    task: str, interface: str, arguments: list[object], folder: Path, again: bool = False
) -> Timing:
    """Memory is that of the largest process. Run `again`, a workflow finds its results cached."""

    def run() -> tuple[float, float]:
        started, command = time.perf_counter(), [sys.executable, "-m", "midrib", *map(str, arguments)]
        with (folder / "log.txt").open("w") as log:
            _, status, usage = os.wait4(subprocess.Popen(command, cwd=folder, stdout=log, stderr=log).pid, 0)
        if status:
            raise RuntimeError(f"{task}: {(folder / 'log.txt').read_text()[-2000:]}")
        return time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e9

    cold, peak = run()
    return Timing(task, interface, cold, run()[0] if again else None, peak)


def writing(source: Path, suffix: str) -> list[Timing]:
    cloud, path = midrib.read(source), source.parents[1] / f"copy.{suffix}"
    if suffix != "e57":
        return [of_call(f"write {suffix}", lambda: midrib.write(cloud, path))]
    with pkgutil.resolve_name("pye57.E57")(str(path), mode="w") as file:  # Midrib only reads it.
        file.write_scan_raw(
            dict(zip(["cartesianX", "cartesianY", "cartesianZ"], cloud.xyz.T.copy(), strict=True))
        )
    return []


def reading(source: Path, suffix: str) -> list[Timing]:
    """The peer is the format's own library, which leaves the fields unchecked and as they are stored."""
    path = source.parents[1] / f"copy.{suffix}"
    timing = of_call(f"read {suffix}", lambda: midrib.read(path))
    if peer := _PLAIN_READERS.get(suffix):
        read = pkgutil.resolve_name(peer)
        timing = timing._replace(
            peer=peer, peer_seconds=min(_seconds(lambda: read(str(path))) for _ in range(2))
        )
    path.unlink()
    return [timing]


def stages(source: Path, scene: str) -> list[Timing]:
    """Memory includes the results of the stages before."""
    from midrib.geometry.sampling import point_spacing
    from midrib.jobs.survey import on_ladder
    from midrib.pipeline.auto import Survey, resolve
    from midrib.pipeline.frame import ingested
    from midrib.pipeline.recipe import Recipe
    from midrib.pipeline.stages import STAGES, run_stage

    tables = {"ingest": ingested(midrib.read(source), np.eye(3))}
    survey = Survey(scene, on_ladder(point_spacing(tables["ingest"]["xyz"])), tables["ingest"].keys())
    spg = resolve(Recipe(model={"name": "spg"}, partition={"strength": 0.05}), survey)
    forest = resolve(Recipe(model={"name": "forest"}, partition={"method": "segments"}), survey)

    def run(stage: str, recipe: Recipe) -> None:
        tables[stage] = run_stage(stage, tables, STAGES[stage].settings(recipe))

    steps = [(stage, stage, spg) for stage in STAGES if stage != "pairs"]
    steps += [("segments", "partition", forest), ("pairs", "pairs", forest)]
    return [of_call(f"stage {name}", partial(run, stage, recipe)) for name, stage, recipe in steps]


def features(source: Path) -> list[Timing]:
    return [of_command("features", "midrib", ["features", source, "-o", "features.laz"], source.parents[1])]


def training(source: Path, experiment: str, steps: int) -> list[Timing]:
    """`midrib train` runs Snakemake, and Python has no other way to train."""
    folder = source.parents[1]
    arguments = [
        "train",
        folder,
        "-e",
        experiment,
        "-o",
        f"{experiment}.midrib",
        f"--set=training.steps={steps}",
    ]
    timing = of_command(f"train {experiment}", "midrib", arguments, folder, again=True)
    shutil.rmtree(folder / "results")
    return [timing]


def predicting(source: Path, model: Path, interface: str) -> list[Timing]:
    task, folder = f"predict {model.stem}", source.parents[1]
    if interface == "Python":
        cloud = midrib.read(source)
        return [of_call(task, lambda: midrib.load_model(model).predict_proba(cloud))]
    if interface == "midrib":
        return [of_command(task, interface, ["predict", model, source, "-o", "labelled.laz"], folder)]
    config = f"model={model}", f"clouds={source.parent}", "out=labelled"
    return [of_command(task, interface, ["run", "label", "--config", *config], folder, again=True)]


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
