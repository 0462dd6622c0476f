"""Where a dataset's results are kept.

A result's key hashes the settings that its stage uses and the keys upstream, so experiments share whatever
they have in common. Code and input files are not in the key: they reach Snakemake as `params`.
"""

import hashlib
import json
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

from midrib.errors import MidribError
from midrib.jobs.config import Config, experiment_files, read_recipe, read_study, study_files, study_recipes
from midrib.models.settings import AFTER_TRAINING
from midrib.models.table import MODELS
from midrib.pipeline.auto import Survey, resolve
from midrib.pipeline.datasets import Dataset, find_dataset, split_of
from midrib.pipeline.description import Frame, Split
from midrib.pipeline.recipe import Recipe, ResolvedRecipe
from midrib.pipeline.stages import STAGES, channels_for, stages_for
from midrib.pipeline.study import Study

Values = dict[str, Any]


class Cache:
    def __init__(self, name: str, config: Config, bundled: Path) -> None:
        self.config, self.results = config, Path("results", name)
        self.experiments, self.studies = experiment_files(bundled), study_files(bundled)
        self.dataset: Dataset = find_dataset(
            config.data.expanduser() / name, bundled / "datasets" / f"{name}.yaml", self.results / "simulated"
        )
        self.description = self.dataset.description
        self.recipe, self.study = cache(self._recipe), cache(self._study)
        self._recipes_by_key: dict[tuple[str, str], ResolvedRecipe] = {}
        self._ingest_key = digest(self.description.reading.model_dump())

    def surveyed(self) -> Values:
        return json.loads((self.results / "stages" / "survey" / "found.json").read_text())

    def resolved(self, experiment: str) -> ResolvedRecipe:
        """Return an experiment's recipe for this dataset, which must have been surveyed."""
        return self._resolve(self.recipe(experiment), experiment, self.experiments[experiment])

    def resolved_study(self, name: str) -> list[list[ResolvedRecipe]]:
        """The same, for each variant of a study and each seed."""
        study, recipes = self.study(name)
        return [
            [self._resolve(recipe, variant.name, self.studies[name]) for recipe in by_seed]
            for variant, by_seed in zip(study.variants, recipes, strict=True)
        ]

    def folder(self, stage: str, recipe: ResolvedRecipe) -> Path:
        return self.results / "stages" / stage / self._key(stage, recipe)

    def result(self, stage: str, recipe: ResolvedRecipe, shard: str) -> str:
        return str(
            self.folder(stage, recipe if split_of(shard) == "train" else recipe.for_labelling()) / shard
        )

    def ingested(self, kind: str, split: Split) -> list[str]:
        """Return the shards of `ingest` or of `labels`."""
        folder = self.results / "stages" / kind / self._ingest_key
        return [str(folder / shard) for shard in self.dataset.shards_of(split)]

    def recipe_with(self, stage: str, key: str) -> ResolvedRecipe:
        """Find a recipe from a key alone, as a job started on another machine must."""
        waiting = self._all_recipes()
        while (stage, key) not in self._recipes_by_key:
            if (recipe := next(waiting, None)) is None:
                raise MidribError(
                    f"no experiment has a {stage} stage with the key {key}; ask for a metrics.csv"
                )
            self._key(stage, recipe)
            if stage in STAGES:
                self._key(stage, recipe.for_labelling())
        return self._recipes_by_key[stage, key]

    def training(self, recipe: ResolvedRecipe) -> Values:
        """Return all that a trained model depends on, but for the clouds."""
        frame = self.description.model_dump(include=set(Frame.model_fields))
        unused: Values = dict.fromkeys(STAGES.keys() - stages_for(recipe), True) | {"model": AFTER_TRAINING}
        card = {
            "recipe": recipe.model_dump(mode="json", exclude=unused),
            "classes": self.description.classes,
            "frame": frame,
            "label_field": self.description.label_field,
            "columns": self.description.columns or self.description.default_columns,
        }
        return {"card": card, "weights": self.description.weights}

    def _recipe(self, experiment: str) -> Recipe:
        return read_recipe(experiment, self.experiments, self.config)

    def _study(self, name: str) -> tuple[Study, list[list[Recipe]]]:
        study = read_study(name, self.studies, self.config)
        self.dataset.require("test")
        return study, study_recipes(study, self.studies[name], self.experiments, self.config)

    def _resolve(self, recipe: Recipe, name: str, file: Path) -> ResolvedRecipe:
        found = self.surveyed()
        lacking = found["first_without"]
        survey = Survey(self.description.scene, found["spacing"], found["channels"], found["points"])
        resolved = resolve(recipe, survey)
        for channel in channels_for(resolved):
            if channel in lacking:
                raise MidribError(
                    f"{lacking[channel]}: has no {channel}, which {name} uses; "
                    f"add it to the file, or change the settings in {file}"
                )
        return resolved

    def _all_recipes(self) -> Iterator[ResolvedRecipe]:
        """Pass over faulty files, which are reported when they are asked for."""
        for experiment in self.experiments:
            with suppress(MidribError):
                yield self.resolved(experiment)
        for study in self.studies:
            with suppress(MidribError):
                yield from chain.from_iterable(self.resolved_study(study))

    def _key(self, stage: str, recipe: ResolvedRecipe) -> str:
        if stage == "ingest":
            return self._ingest_key
        if stage in STAGES:
            own, upstream = STAGES[stage].settings(recipe), STAGES[stage].reads(recipe)
        elif stage == "score":
            own, upstream = labelling_settings(recipe), [training_stage(recipe)]
        elif stage == "partition_report":
            own, upstream = self.description.classes, ["partition", "sheets"]
        else:
            own, upstream = self.training(recipe), ["ingest"]
        key = digest([own, *(self._key(name, recipe) for name in upstream)])
        self._recipes_by_key[stage, key] = recipe
        return key


def training_stage(recipe: Recipe) -> str:
    """Two rules train, so that a cluster's profile can send one of them to its GPUs."""
    return "train" if MODELS[recipe.model.name].uses_gpu else "train_on_cpu"


def labelling_settings(recipe: Recipe) -> Values:
    return recipe.model.model_dump(include=AFTER_TRAINING)


def digest(values: Any) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:12]
