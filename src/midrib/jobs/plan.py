"""What each job reads and is told. The rules ask this and hold no logic of their own.

A result's key hashes the settings that its stage uses and the keys upstream, so experiments share whatever
they have in common. Code and input files are not in the key: they reach Snakemake as `params`.
"""

import hashlib
import json
from contextlib import suppress
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from midrib.errors import MidribError
from midrib.io.formats import streams
from midrib.jobs.config import Config, experiment_files, read_recipe
from midrib.jobs.memory import ingest_mb, stage_mb
from midrib.jobs.source_hash import labelling_hash, source_hash
from midrib.models.settings import AFTER_TRAINING
from midrib.models.table import model_module
from midrib.pipeline.auto import Survey, resolve
from midrib.pipeline.datasets import Dataset, find_dataset, split_of
from midrib.pipeline.description import SPLITS, Frame, Split
from midrib.pipeline.recipe import Recipe, ResolvedRecipe
from midrib.pipeline.stages import STAGES, channels_for, model_reads, module_of, stages_for

Values = dict[str, Any]


class Plan:
    """The jobs of one dataset."""

    def __init__(self, name: str, config: Config, bundled: Path) -> None:
        self.config, self.results = config, Path("results", name)
        self.experiments = experiment_files(bundled)
        self.dataset: Dataset = find_dataset(
            config.data.expanduser() / name, bundled / "datasets" / f"{name}.yaml", self.results / "simulated"
        )
        self.description = self.dataset.description
        self.recipe = cache(self._recipe)
        self._survey_path = self.results / "stages" / "survey" / "found.json"
        self._recipes_by_key: dict[tuple[str, str], ResolvedRecipe] = {}
        self._ingest_key = _key(self.description.reading.model_dump())

    def ingest_inputs(self, shard: str) -> list[str]:
        # Snakemake takes braces for wildcards. Such files are still watched, through the job's `files`.
        return [str(file) for file in self._files(shard) if "{" not in str(file)]

    def ingest_job(self, shard: str) -> Values:
        # Snakemake compares times, and so misses a file replaced by an older one.
        files = [] if self.description.simulated else self._files(shard)
        return {
            "sources": {source.name: str(source.path) for source in self.dataset.shards[shard]},
            "reading": self.description.reading.model_dump(),
            "scene": self.description.scene if self.description.up == "auto" else None,
            "files": _key([(stat.st_size, stat.st_mtime_ns) for stat in map(Path.stat, files)]),
            "code": source_hash("midrib.jobs.ingest", "midrib.io.*"),
        }

    def survey_inputs(self) -> dict[str, list[str]]:
        return {split: [self._ingested(shard) for shard in self.dataset.shards_of(split)] for split in SPLITS}

    def survey_job(self) -> Values:
        return {
            "description": str(self.dataset.description_path),
            "classes": self.description.classes,
            "spacing": self.description.spacing,
            "code": source_hash("midrib.jobs.survey"),
        }

    def stage_inputs(self, stage: str, key: str, shard: str) -> dict[str, str]:
        recipe = self._recipe_with(stage, key)
        inputs = {name: self._result(name, recipe, shard) for name in STAGES[stage].reads(recipe)}
        return inputs | (self._strength(recipe) if stage == "partition" else {})

    def stage_job(self, stage: str, key: str) -> Values:
        return {
            "stage": stage,
            "settings": STAGES[stage].settings(self._recipe_with(stage, key)),
            "code": source_hash(module_of(stage), "midrib.jobs.tables"),
        }

    def strength_inputs(self, key: str) -> dict[str, list[str]]:
        recipe = self._recipe_with("partition", key)
        return self._results(STAGES["partition"].reads(recipe), recipe, "train")

    def strength_job(self, key: str) -> Values:
        return self.stage_job("partition", key) | {"code": source_hash("midrib.jobs.strength")}

    def partition_report_inputs(self, experiment: str) -> Values:
        recipe = self.resolved(experiment)
        if not recipe.labels_parts:
            raise MidribError(
                f"{experiment}: its model has no partition that limits it; ask for one such as spg"
            )
        atoms = ["normals", "medial"] * (recipe.learn_on == "atoms")
        return self._to_learn_from(["ingest", "prepare", "sheets", "partition", *atoms], recipe)

    def partition_report_job(self, experiment: str) -> Values:
        return {
            "classes": self.description.classes,
            "learn_on": self.resolved(experiment).learn_on,
            "code": source_hash("midrib.jobs.partition_report"),
        }

    def train_inputs(self, key: str) -> Values:
        recipe = self._recipe_with("train", key)
        return self._to_learn_from(["ingest", *model_reads(recipe)], recipe) | self._strength(recipe)

    def train_job(self, key: str) -> Values:
        recipe = self._recipe_with("train", key)
        code = source_hash("midrib.jobs.train", model_module(recipe.model.name))
        return self._training(recipe) | {"code": code}

    def train_gpus(self, key: str) -> int:
        return int(self._recipe_with("train", key).model.name not in ("forest", "pyramid"))

    def trained_files(self, experiment: str) -> list[str]:
        trained = self.results / "stages" / "train" / self._key("train", self.resolved(experiment))
        return [str(trained / "model.midrib"), str(trained / "history.csv")]

    def labelling_settings(self, experiment: str) -> Values:
        return self.resolved(experiment).model.model_dump(include=AFTER_TRAINING)

    def test_inputs(self) -> list[str]:
        self.dataset.require("test")
        return self.survey_inputs()["test"]

    def predict_job(self) -> Values:
        return {
            "sources": {source.name: str(source.path) for source in self.dataset.sources["test"]},
            "reading": self.description.reading.model_dump(),
            "code": labelling_hash("midrib.jobs.predict"),
        }

    def forest_file(self, experiment: str) -> str:
        if self.recipe(experiment).model.name != "forest":
            raise MidribError(f"{experiment}: its model is no forest; ask for one such as 3def")
        return str(self.results / experiment / "model.midrib")

    def instance_inputs(self, experiment: str) -> Values:
        if not self.recipe(experiment).has_instances:
            raise MidribError(f"{experiment}: its model finds no instances; ask for one such as jsis3d")
        return self._to_score(experiment) | {"ingest": self.test_inputs()}

    def evaluate_inputs(self, experiment: str) -> Values:
        recipe = self.recipe(experiment)
        beside = {
            "partition.csv": recipe.labels_parts,
            "feature_use.csv": recipe.model.name == "forest",
            "instances.csv": recipe.has_instances,
        }
        return self._to_score(experiment) | {
            "history": str(self.results / experiment / "history.csv"),
            "beside": [str(self.results / experiment / name) for name, wanted in beside.items() if wanted],
        }

    def evaluate_job(self) -> Values:
        return {
            "source": self.description.source,
            "simulated": self.description.simulated is not None,
            "code": source_hash("midrib.jobs.evaluate", "midrib.report.*"),
        }

    def ingest_memory(self, shard: str) -> int:
        loaded = [] if self.description.simulated else [f for f in self._files(shard) if not streams(f)]
        return ingest_mb(max((file.stat().st_size for file in loaded), default=0))

    def stage_memory(self, stage: str, shard: str) -> int:
        return stage_mb(stage, max(self._surveyed()["sizes"].get(shard, [0])))

    def pooled_memory(self, stage: str) -> int:
        """Return the need of a job that holds all training and validation clouds."""
        sizes = self._surveyed()["sizes"]
        return stage_mb(stage, sum(sum(sizes.get(s, [])) for s in self.dataset.shards_of("train", "val")))

    def scoring_memory(self) -> int:
        return max(self.stage_memory("instance_scores", shard) for shard in self.dataset.shards_of("test"))

    def resolved(self, experiment: str) -> ResolvedRecipe:
        """Return an experiment's recipe for this dataset, which must have been surveyed."""
        found = self._surveyed()
        lacking = found["first_without"]
        survey = Survey(self.description.scene, found["spacing"], found["channels"], found["points"])
        recipe = resolve(self.recipe(experiment), survey)
        for channel in channels_for(recipe):
            if channel in lacking:
                raise MidribError(
                    f"{lacking[channel]}: has no {channel}, which {experiment} uses; "
                    f"add it to the file, or change the settings in {self.experiments[experiment]}"
                )
        return recipe

    def _surveyed(self) -> Values:
        return json.loads(self._survey_path.read_text())

    def _recipe(self, experiment: str) -> Recipe:
        return read_recipe(experiment, self.experiments, self.config)

    def _recipe_with(self, stage: str, key: str) -> ResolvedRecipe:
        """Find a recipe from a key alone, as a job started on another machine must."""
        if (stage, key) not in self._recipes_by_key:
            for experiment in self.experiments:
                with suppress(MidribError):  # a faulty experiment is reported when it is asked for
                    recipe = self.resolved(experiment)
                    for name, variant in product([*STAGES, "train"], [recipe, recipe.for_labelling()]):
                        self._recipes_by_key[name, self._key(name, variant)] = variant
        if (stage, key) not in self._recipes_by_key:
            raise MidribError(f"no experiment has a {stage} stage with the key {key}; ask for a metrics.csv")
        return self._recipes_by_key[stage, key]

    def _training(self, recipe: ResolvedRecipe) -> Values:
        frame = self.description.model_dump(include=set(Frame.model_fields))
        unused: Values = dict.fromkeys(STAGES.keys() - stages_for(recipe), True) | {"model": AFTER_TRAINING}
        used = recipe.model_dump(mode="json", exclude=unused)
        card = {
            "recipe": used,
            "classes": self.description.classes,
            "frame": frame,
            "label_field": self.description.label_field,
            "columns": self.description.columns or self.description.default_columns,
        }
        return {"card": card, "weights": self.description.weights}

    def _to_score(self, experiment: str) -> Values:
        return {
            "labels": [self._labels(shard) for shard in self.dataset.shards_of("test")],
            "predicted": str(self.results / "stages" / "predict" / experiment),
            "model": str(self.results / experiment / "model.midrib"),
        }

    def _to_learn_from(self, stages: list[str], recipe: ResolvedRecipe) -> Values:
        inputs = {}
        for split in SPLITS[:2]:
            inputs[f"{split}_labels"] = [self._labels(shard) for shard in self.dataset.shards_of(split)]
            inputs |= {f"{split}_{name}": each for name, each in self._results(stages, recipe, split).items()}
        return inputs

    def _results(self, stages: list[str], recipe: ResolvedRecipe, split: Split) -> dict[str, list[str]]:
        shards = self.dataset.shards_of(split)
        return {stage: [self._result(stage, recipe, shard) for shard in shards] for stage in stages}

    def _strength(self, recipe: ResolvedRecipe) -> dict[str, str]:
        """Return the file with the partition's strength, if that has to be found."""
        if not recipe.has_partition or (recipe.partition.method, recipe.partition.strength) != (
            "cut_pursuit",
            "auto",
        ):
            return {}
        key = self._key("partition", recipe.for_labelling())
        return {"strength": str(self.results / "stages" / "strength" / key / "found.json")}

    def _key(self, stage: str, recipe: ResolvedRecipe) -> str:
        if stage == "ingest":
            return self._ingest_key
        if stage == "train":
            return _key([self._training(recipe), self._ingest_key])
        return _key(
            [
                STAGES[stage].settings(recipe),
                *(self._key(name, recipe) for name in STAGES[stage].reads(recipe)),
            ]
        )

    def _result(self, stage: str, recipe: ResolvedRecipe, shard: str) -> str:
        key = self._key(stage, recipe if split_of(shard) == "train" else recipe.for_labelling())
        return str(self.results / "stages" / stage / key / shard)

    def _files(self, shard: str) -> list[Path]:
        return [file for source in self.dataset.shards[shard] for file in source.files]

    def _ingested(self, shard: str) -> str:
        return str(self.results / "stages" / "ingest" / self._ingest_key / shard)

    def _labels(self, shard: str) -> str:
        return str(self.results / "stages" / "labels" / self._ingest_key / shard)


def _key(values: Any) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:12]
