"""`midrib train`: the workflow, with its output reduced to bars and Midrib's own lines."""

import json
import logging
import os
import re
import subprocess
import sys
from collections.abc import Iterable
from functools import reduce
from pathlib import Path
from typing import Any

from rich.progress import Progress

from midrib.cli.terminal import reporting
from midrib.cli.workflow import BUNDLED, snakemake_command
from midrib.errors import ERROR_PREFIX, WARNING_PREFIX, MidribError
from midrib.files import copy_whole
from midrib.io.copies import make_room
from midrib.io.failures import writing
from midrib.io.formats import SUFFIXES
from midrib.jobs.config import load_config
from midrib.jobs.plan import Plan
from midrib.report.summary import summary
from midrib.settings import merged, nested, parse_yaml

_TRAINING_STEP = re.compile(r"step (\d+)/(\d+)")

log = logging.getLogger(__name__)


def train_model(
    dataset: Path, out: Path, experiment: str, changes: list[str], cores: int | None, quiet: bool
) -> None:
    folder = Path(os.path.abspath(dataset.expanduser()))  # noqa: PTH100 - `resolve` would rename a link
    if not folder.is_dir():
        raise MidribError(f"{dataset}: is not a folder; name the one that holds dataset.yaml and train/")
    if out.is_dir() or out.suffix.lower() in (*SUFFIXES, ".yaml"):
        raise MidribError(f"{out}: is no name for a model file; use one such as model.midrib")
    # Spelled as the workflow spells its own data root, so that the two share their cache.
    root = (
        folder.parent.relative_to(Path.cwd()) if folder.parent.is_relative_to(Path.cwd()) else folder.parent
    )
    config = {
        "data": str(root),
        "settings": reduce(merged, map(_setting, changes), dict[str, Any]()),
    }
    plan = Plan(folder.name, load_config(config), BUNDLED / "config")
    plan.recipe(experiment)
    make_room(out)

    results, is_scored = plan.results / experiment, bool(plan.dataset.sources["test"])
    arguments = ["--cores", str(cores or "all"), "--quiet", "all", "--config"]
    arguments += [f"{key}={json.dumps(value)}" for key, value in config.items()]
    targets = [results / name for name in ("model.midrib", "metrics.csv")[: 1 + is_scored]]
    with reporting(quiet) as bars:
        _run([*arguments, "--", *map(str, targets)], bars)
        with writing(out):
            copy_whole(results / "model.midrib", out)
    if not quiet:
        print(f"\n{summary(results)}\n\n" if is_scored else "", f"Wrote {out}", sep="")


def _setting(change: str) -> dict[str, Any]:
    key, equals, value = change.partition("=")
    if not equals:
        raise MidribError(f"--set {change}: should be KEY=VALUE, such as training.steps=4000")
    return nested(key.strip(), parse_yaml(f"value: {value}", f"--set {change}")["value"])


def _run(arguments: list[str], bars: Progress) -> None:
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "errors": "replace"}
    with subprocess.Popen(snakemake_command(arguments), **streams) as process:  # type: ignore[call-overload]
        try:
            errors = _relay(process.stdout, bars)
        except BaseException:
            process.terminate()
            raise
    if process.returncode:
        for error in errors or ["the workflow stopped; its logs are in .snakemake/log and results/"]:
            log.error("%s", error)
        sys.exit(1)


def _relay(lines: Iterable[str], bars: Progress) -> list[str]:
    """Show the jobs' lines, and return their errors, which belong last."""
    task, errors = bars.add_task("Preparing", total=None), []
    for line in filter(None, map(str.rstrip, lines)):
        if step := _TRAINING_STEP.match(line):
            done, steps = map(int, step.groups())
            bars.update(task, description="Training", completed=done, total=steps)
        if line.startswith(ERROR_PREFIX):
            errors.append(line.removeprefix(ERROR_PREFIX))
        elif line.startswith(WARNING_PREFIX):
            log.warning("%s", line.removeprefix(WARNING_PREFIX))
        elif not line.startswith("Using ") and (bars.disable or not step or "mIoU" in line):
            log.info("%s", line)
    return list(dict.fromkeys(errors))
