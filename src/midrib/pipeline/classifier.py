"""A trained model with its recipe and classes, and how it goes through a cloud."""

import logging
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from midrib.cloud import Cloud, Table, joined
from midrib.errors import MidribError
from midrib.instances.stitching import Stitcher
from midrib.io.fields import INSTANCE
from midrib.models.contract import InstanceModel, Model
from midrib.models.table import new_model
from midrib.pipeline.frame import Stream, ingested, stream_of, to_metres
from midrib.pipeline.levelling import levelling_turn
from midrib.pipeline.model_file import Card, damaged, read_model, write_model
from midrib.pipeline.options import Prediction
from midrib.pipeline.scans import scan_of, task_of
from midrib.pipeline.stages import channels_for, check_resolved, reach_of, walk
from midrib.pipeline.suitability import Seen, mismatches
from midrib.pipeline.tiles import Tiles
from midrib.settings import parse

_DENSER = 0.7  # in spacing; a cloud that is still this dense after the recipe's thinning is thinned more

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Classifier:
    card: Card
    model: Model

    @classmethod
    def untrained(cls, card: Card) -> "Classifier":
        recipe = card.recipe
        model = new_model(recipe.model, recipe.training, task_of(recipe, len(card.classes)))
        return cls(card, model)

    @property
    def classes(self) -> dict[str, list[int]]:
        """Each class's name and file codes, in the order of the probabilities' columns."""
        return self.card.classes

    def predict_proba(self, cloud: Cloud, **options: Any) -> np.ndarray:
        """Return a row of class probabilities for every point; zeros where its position is not finite.

        The options are `units`, `up`, `fill_missing` and `tile_points`, as for `midrib predict`.
        """
        return self.predict_table(cloud, **options)["probabilities"]

    def predict(self, cloud: Cloud, **options: Any) -> np.ndarray:
        """Return every point's class code."""
        return self.codes_of(self.predict_proba(cloud, **options))

    def predict_instances(self, cloud: Cloud, **options: Any) -> tuple[np.ndarray, np.ndarray]:
        """Return every point's class code, and its instance: counted from 1, with 0 for none."""
        if not self.card.recipe.has_instances:
            raise MidribError("this model finds no instances; train one with the experiment jsis3d")
        results = self.predict_table(cloud, **options)
        return self.codes_of(results["probabilities"]), results[INSTANCE]

    def predict_table(self, cloud: Cloud, **options: Any) -> Table:
        return joined(self.predict_chunks(stream_of(cloud), parse(Prediction, options, "options")))

    def codes_of(self, probabilities: np.ndarray) -> np.ndarray:
        return self.written_codes[likeliest(probabilities)]

    @property
    def known_codes(self) -> set[int]:
        return {code for codes in self.classes.values() for code in codes}

    @property
    def written_codes(self) -> np.ndarray:
        """Each class's first code and, last, the lowest code in no class, for points that have no label."""
        used = self.known_codes
        return np.array([*(codes[0] for codes in self.classes.values()), min({*range(len(used) + 1)} - used)])

    def predict_chunks(
        self, stream: Stream, options: Prediction, scratch: Path | None = None
    ) -> Iterator[Table]:
        """Yield each chunk's `probabilities`, and any `instance`. All the work is done before the first."""
        recipe = self.card.recipe
        matrix = to_metres(stream, options, recipe.scene, self.card.frame)
        if recipe.prepare.level:
            sample = ingested(stream.sample, matrix)["xyz"]
            matrix = levelling_turn(sample, recipe.scene, nearly_upright=True) @ matrix
        channels = self._channels_in(stream, options.fill_missing)
        voxel, stitcher = float(recipe.prepare.voxel), Stitcher()
        with closing(Tiles(stream, matrix, channels, voxel, options.tile_points, scratch)) as tiles:
            if tiles.kept_points:
                self._suit(tiles, stream.name)
                tiles.run(
                    partial(self._predict_tile, tiles.sample, stitcher), reach_of(recipe) + self.model.reach
                )
            blank = {"probabilities": np.zeros((1, len(self.classes)), np.float32)}
            if recipe.has_instances:
                none = {INSTANCE: np.zeros(1, np.int32)}
                final_ids = stitcher.final_ids(chunk[INSTANCE] for chunk in tiles.results(none))
                yield from (
                    chunk | {INSTANCE: final_ids[chunk[INSTANCE]]} for chunk in tiles.results(blank | none)
                )
            else:
                yield from tiles.results(blank)

    def save(self, path: Path) -> None:
        write_model(self.card, self.model.save(), Path(path))

    def _channels_in(self, stream: Stream, fill_missing: bool) -> list[str]:
        needed = channels_for(self.card.recipe)
        for channel in needed:
            if stream.points and channel not in stream.sample.channels:
                if channel == "normal":
                    raise MidribError(f"{stream.name}: has no normal, which the model needs; add normals")
                if not fill_missing:
                    raise MidribError(
                        f"{stream.name}: has no {channel}, which the model needs; train one without it, "
                        "or fill it in with --fill-missing (fill_missing=True)"
                    )
                log.warning("%s: has no %s, so the model works without it", stream.name, channel)
        return [channel for channel in needed if channel in stream.sample.channels]

    def _suit(self, tiles: Tiles, name: str) -> None:
        recipe, spacing = self.card.recipe, tiles.spacing()
        seen = self.card.seen or Seen(spacing=(recipe.spacing, recipe.spacing))
        if spacing < _DENSER * seen.spacing[0] and float(recipe.prepare.voxel) < recipe.spacing:
            tiles.thin(recipe.spacing)
        for mismatch in mismatches(seen, recipe.scene, tiles.sample, spacing, tiles.kept_points):
            log.warning("%s may get poor labels: %s", name, mismatch)

    def _predict_tile(self, whole: Table, stitcher: Stitcher, points: Table, wanted: np.ndarray) -> Table:
        recipe, ids = self.card.recipe.for_tiles(), points.pop("row")
        tables = walk(recipe, {"ingest": points, "whole": whole})
        rows, (scan, sites) = tables["prepare"]["row"], scan_of(recipe, tables)
        wanted, ids = wanted[rows], ids[rows]
        xyz = points["xyz"][rows[wanted]]
        if isinstance(self.model, InstanceModel):
            probabilities, instances = self.model.predict_instances(scan, wanted, ids)
            provisional = stitcher.add(instances, likeliest(_finite(probabilities)), ids, wanted)
            return {"xyz": xyz, "probabilities": probabilities[wanted], INSTANCE: provisional}
        probabilities = self.model.predict_proba(scan, wanted[sites.owners], ids[sites.owners])
        return {"xyz": xyz, "probabilities": sites.carried_back(_finite(probabilities), wanted)}


def _finite(probabilities: np.ndarray) -> np.ndarray:
    if not np.isfinite(probabilities.sum()):
        raise MidribError("the model gives no probabilities, so its file is damaged; copy or train it again")
    return probabilities


def likeliest(probabilities: np.ndarray) -> np.ndarray:
    """Return each row's class index, or -1 for a row of zeros."""
    return np.where(probabilities.any(axis=1), probabilities.argmax(axis=1), -1)


def load_model(path: str | Path) -> Classifier:
    """Open a model file. It holds arrays and JSON, so loading it runs no code."""
    card, arrays = read_model(path)
    try:
        classifier = Classifier.untrained(card)
        classifier.model.load(arrays)
        check_resolved(card.recipe)
    except (KeyError, RuntimeError, ValueError):
        raise damaged(path) from None
    return classifier
