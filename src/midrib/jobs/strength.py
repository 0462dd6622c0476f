"""Find the strength that cuts the training clouds into parts of the wanted size."""

import logging
from itertools import chain
from pathlib import Path
from typing import Any

from midrib.jobs.tables import clouds_of, write_json
from midrib.partition.strength import strength_for_size
from midrib.pipeline.stages.partition import signals_of

_ENOUGH_POINTS = 3_000_000

log = logging.getLogger(__name__)


def find_strength(inputs: dict[str, list[str]], job: dict[str, Any], output: Path) -> None:
    settings, signals, points = job["settings"], [], 0
    clouds = (tables for _, tables in clouds_of(inputs) if len(tables["prepare"]["xyz"]))
    for rows, signal in chain.from_iterable(signals_of(tables, **settings) for tables in clouds):
        signals.append(signal)
        if (points := points + len(rows)) >= _ENOUGH_POINTS:
            break
    # Rounded, so that it can be read and typed into an experiment.
    strength = float(f"{strength_for_size(signals, settings['size'], settings['min_size']):.2g}")
    log.info("Partition strength: %g, for parts of about %g points", strength, settings["size"])
    write_json(output, {"strength": strength})
