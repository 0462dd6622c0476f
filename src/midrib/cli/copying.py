"""`midrib predict` and `midrib features`."""

import logging
import os
import sys
import time
from pathlib import Path
from typing import Any

from midrib.cli.terminal import reporting
from midrib.errors import MidribError
from midrib.io.copies import check_destination, copies_in
from midrib.io.formats import SUFFIXES, writable
from midrib.kernels.threads import limit_threads, thread_count
from midrib.pipeline.options import Labelling
from midrib.progress import track
from midrib.settings import parse

log = logging.getLogger(__name__)


def write_labels(
    model_path: Path, inputs: list[Path], out: str, options: dict[str, Any], cores: int | None, quiet: bool
) -> None:
    """Go on past a bad file, so that it does not cost a night's run, and fail at the end."""
    parse(Labelling, options, "options")
    copies, failures = _copies(inputs, out, model_path), 0
    limit_threads(cores or thread_count())
    with reporting(quiet):
        from midrib.pipeline.classifier import load_model
        from midrib.pipeline.labelling import label_file

        model = load_model(model_path)
        for copy, source in track(copies.items(), "Files", len(copies)):
            started = time.monotonic()
            try:
                label_file(model, source, copy, **options)
                log.info("Wrote %s in %.1f s", copy, time.monotonic() - started)
            except MidribError as error:
                log.error("%s", error)
                failures += 1
        if failures and len(copies) > 1:
            log.error("%d of %d files were not labelled", failures, len(copies))
    sys.exit(bool(failures))


def write_features(source: Path, out: Path, options: dict[str, Any], cores: int | None, quiet: bool) -> None:
    check_destination(writable(out), [source])
    limit_threads(cores or thread_count())
    with reporting(quiet):
        from midrib.pipeline.feature_copy import add_features

        log.info("Wrote %s", add_features(source, out, **options))


def _copies(inputs: list[Path], out: str, model_path: Path) -> dict[Path, Path]:
    for path in inputs:
        if not path.exists():
            raise MidribError(f"{path}: not found; check the path")
    names_a_folder = out.endswith(("/", os.sep)) or Path(out).is_dir() or not Path(out).suffix
    if len(inputs) == 1 and not inputs[0].is_dir() and not names_a_folder:
        check_destination(Path(out), [model_path, *inputs])
        return {writable(Path(out)): inputs[0]}
    if Path(out).is_file() or (Path(out).suffix.lower() in SUFFIXES and not names_a_folder):
        raise MidribError(
            f"{out}: names a file, but there are several clouds; name a folder for their copies"
        )
    return copies_in(Path(out), inputs)
