"""Check a whole dataset before any long work, and measure what the `auto` settings follow from."""

import json
import logging
from collections import Counter
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from midrib.cloud import has_position
from midrib.errors import MidribError
from midrib.geometry.sampling import point_spacing
from midrib.io.fields import SCALAR_CHANNELS
from midrib.jobs.tables import read_table, write_json

log = logging.getLogger(__name__)

# A coarse ladder, so that adding or editing one training file seldom changes any setting.
_RUNGS = np.array([1.0, 1.25, 1.6, 2.0, 2.5, 3.2, 4.0, 5.0, 6.3, 8.0, 10.0])
_CHANNELS = "rgb", "normal", *SCALAR_CHANNELS


class _Summary(NamedTuple):
    shard: Path
    name: str
    path: str
    channels: list[str]
    varying: list[str]  # the channels that are not the same at every point
    codes: dict[int, int]  # counts of the finite points
    positions: str  # a hash

    @property
    def points(self) -> int:
        return sum(self.codes.values())


def survey(shards: dict[str, list[str]], job: dict[str, Any], output: Path) -> None:
    splits = {split: _summaries(folders) for split, folders in shards.items()}
    _check_labels(splits, job["classes"], job["description"])
    _warn_of_copies(splits)
    clouds = [cloud for summaries in splits.values() for cloud in summaries]
    spacing = job["spacing"] or on_ladder(_spacing(splits["train"]))
    log.info("Point spacing: %g m", spacing)
    lacking = {
        channel: [cloud.path for cloud in clouds if channel not in cloud.channels] for channel in _CHANNELS
    }
    found = {
        "spacing": spacing,
        "points": sum(cloud.points for cloud in splits["train"]),
        "channels": [name for name in _CHANNELS if _is_useful(name, splits["train"])],
        "sizes": {
            shard.name: [c.points for c in group] for shard, group in groupby(clouds, attrgetter("shard"))
        },
        "first_without": {channel: paths[0] for channel, paths in lacking.items() if paths},
    }
    write_json(output, found)


def _is_useful(channel: str, clouds: list[_Summary]) -> bool:
    """A channel that never varies, as returns often do not, would only bar clouds that lack it."""
    return all(channel in c.channels for c in clouds) and any(channel in c.varying for c in clouds)


def on_ladder(length: float) -> float:
    decade = np.floor(np.log10(length))
    rung = _RUNGS[np.abs(np.log(_RUNGS * 10**decade / length)).argmin()]
    return float(f"{rung}e{decade:.0f}")


def _summaries(folders: list[str]) -> list[_Summary]:
    """Return the clouds that have points."""
    summaries = []
    for folder in map(Path, folders):
        for name, found in json.loads((folder / "summaries.json").read_text()).items():
            if found["codes"]:
                summaries.append(_Summary(folder, name, **found | {"codes": dict(found["codes"])}))
            else:
                log.warning("%s has no points, and is skipped", found["path"])
    return summaries


def _check_labels(splits: dict[str, list[_Summary]], classes: dict[str, list[int]], description: str) -> None:
    mapped = {code for codes in classes.values() for code in codes}
    counts = {
        split: sum((Counter(cloud.codes) for cloud in clouds), Counter[int]())
        for split, clouds in splits.items()
    }
    for split, clouds in splits.items():
        for cloud in clouds:
            # LAS always has the field, and fills it with 0 for "never classified".
            if cloud.codes.keys() == {0} - mapped:
                raise MidribError(
                    f"{cloud.path}: has no labels, only code 0; label it, or take it out of {split}"
                )
        if (clouds or split == "train") and not mapped & counts[split].keys():
            raise MidribError(
                f"{clouds[0].path if clouds else description}: no {split} point has a label that is in "
                f"classes (codes found: {_listed(counts[split])}); label them, or correct {description}"
            )
    for name, codes in classes.items():
        if not counts["train"].keys() & codes:
            raise MidribError(
                f"{description}: classes.{name}: no training point has a code in {codes} "
                f"(codes found: {_listed(counts['train'])}); correct its codes, or remove the class"
            )
    everywhere = sum(counts.values(), Counter[int]())
    if ignored := {code: count for code, count in everywhere.items() if code not in mapped}:
        log.info("Codes in no class, left out of training and scores: %s", _listed(ignored))


def _warn_of_copies(splits: dict[str, list[_Summary]]) -> None:
    seen = {cloud.positions: cloud.path for cloud in splits["val"] + splits["train"]}
    for cloud in splits["test"]:
        if copy := seen.get(cloud.positions):
            log.warning(
                "%s has the same points as %s, so its scores will flatter the model", cloud.path, copy
            )


def _listed(counts: dict[int, int]) -> str:
    listed = [f"{code} ({count:,} points)" for code, count in sorted(counts.items())]
    return ", ".join([*listed[:20], "…"] if len(listed) > 20 else listed) or "none"


def _spacing(clouds: list[_Summary]) -> float:
    """Return the spacing of the cloud that holds the median training point."""
    positions = (read_table(cloud.shard, cloud.name, ["xyz"])["xyz"] for cloud in clouds)
    spacings = [point_spacing(xyz[has_position(xyz)]) for xyz in positions]
    sizes = [cloud.points for cloud in clouds]
    spacing = float(np.quantile(spacings, 0.5, weights=sizes, method="inverted_cdf"))
    if spacing == 0:
        raise MidribError(f"{clouds[spacings.index(0)].path}: all its points coincide; check its x, y and z")
    return spacing
