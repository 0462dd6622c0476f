"""What each job reads and is told. The rules ask this and hold no logic of their own."""

from pathlib import Path

from midrib.errors import MidribError
from midrib.io.formats import streams
from midrib.jobs.cache import Cache, Values, digest, labelling_settings, training_stage
from midrib.jobs.memory import LABELLING_MB, ingest_mb, stage_mb
from midrib.jobs.source_hash import labelling_hash, source_hash
from midrib.models.table import model_module, model_modules
from midrib.pipeline.description import SPLITS, Split
from midrib.pipeline.recipe import ResolvedRecipe
from midrib.pipeline.stages import STAGES, model_reads, module_of

_POINTS_TO_SHARE, _STAGE_THREADS = 250_000, 4


class Plan(Cache):
    """The jobs of one dataset."""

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
            "files": digest([(stat.st_size, stat.st_mtime_ns) for stat in map(Path.stat, files)]),
            "code": source_hash("midrib.jobs.ingest", "midrib.io.*"),
        }

    def survey_inputs(self) -> dict[str, list[str]]:
        return {split: self.ingested("ingest", split) for split in SPLITS}

    def survey_job(self) -> Values:
        return {
            "description": str(self.dataset.description_path),
            "classes": self.description.classes,
            "spacing": self.description.spacing,
            "code": source_hash("midrib.jobs.survey"),
        }

    def stage_inputs(self, stage: str, key: str, shard: str) -> dict[str, str]:
        recipe = self.recipe_with(stage, key)
        inputs = {name: self.result(name, recipe, shard) for name in STAGES[stage].reads(recipe)}
        return inputs | (self._strength(recipe) if stage == "partition" else {})

    def stage_job(self, stage: str, key: str) -> Values:
        return {
            "stage": stage,
            "settings": STAGES[stage].settings(self.recipe_with(stage, key)),
            "code": source_hash(module_of(stage), "midrib.jobs.tables"),
        }

    def strength_inputs(self, key: str) -> dict[str, list[str]]:
        recipe = self.recipe_with("partition", key)
        return self._results(STAGES["partition"].reads(recipe), recipe, "train")

    def strength_job(self, key: str) -> Values:
        return self.stage_job("partition", key) | {"code": source_hash("midrib.jobs.strength")}

    def partition_report_inputs(self, key: str) -> Values:
        recipe = self.recipe_with("partition_report", key)
        atoms = ["normals", "medial"] * (recipe.learn_on == "atoms")
        return self._to_learn_from(["ingest", "prepare", "sheets", "partition", *atoms], recipe)

    def partition_report_job(self, key: str) -> Values:
        return {
            "classes": self.description.classes,
            "learn_on": self.recipe_with("partition_report", key).learn_on,
            "code": source_hash("midrib.jobs.partition_report"),
        }

    def partition_file(self, experiment: str) -> str:
        recipe = self.resolved(experiment)
        if not recipe.labels_parts:
            raise MidribError(
                f"{experiment}: its model has no partition that limits it; ask for one such as spg"
            )
        return self._partition_file(recipe)

    def train_inputs(self, stage: str, key: str) -> Values:
        recipe = self.recipe_with(stage, key)
        return self._to_learn_from(["ingest", *model_reads(recipe)], recipe) | self._strength(recipe)

    def train_job(self, stage: str, key: str) -> Values:
        recipe = self.recipe_with(stage, key)
        code = source_hash("midrib.jobs.train", model_module(recipe.model.name))
        return self.training(recipe) | {"code": code}

    def trained_files(self, experiment: str) -> dict[str, str]:
        return self._trained(self.resolved(experiment), "model.midrib", "history.csv")

    def publish_job(self, experiment: str) -> Values:
        return {"labelling": labelling_settings(self.resolved(experiment))}

    def test_shards(self, kind: str) -> list[str]:
        self.dataset.require("test")
        return self.ingested(kind, "test")

    def predict_job(self) -> Values:
        return self._test_clouds() | {"code": labelling_hash("midrib.jobs.predict")}

    def forest_file(self, experiment: str) -> str:
        if self.recipe(experiment).model.name != "forest":
            raise MidribError(f"{experiment}: its model is no forest; ask for one such as 3def")
        return str(self.results / experiment / "model.midrib")

    def instance_inputs(self, experiment: str) -> Values:
        if not self.recipe(experiment).has_instances:
            raise MidribError(f"{experiment}: its model finds no instances; ask for one such as jsis3d")
        return self._to_score(experiment)

    def evaluate_inputs(self, experiment: str) -> Values:
        recipe = self.recipe(experiment)
        beside = {
            "history.csv": True,
            "partition.csv": recipe.labels_parts,
            "feature_use.csv": recipe.model.name == "forest",
            "instances.csv": recipe.has_instances,
        }
        files = [self.results / experiment / name for name, wanted in beside.items() if wanted]
        return self._to_score(experiment) | {file.stem: str(file) for file in files}

    def evaluate_job(self) -> Values:
        return {"origin": self._origin(), "code": labelling_hash("midrib.jobs.evaluate", "midrib.report.*")}

    def attribution_inputs(self, experiment: str) -> Values:
        recipe = self.resolved(experiment)
        clouds = self._to_learn_from(["ingest", *model_reads(recipe)], recipe)
        return clouds | {"model": str(self.results / experiment / "model.midrib")}

    def attribution_job(self) -> Values:
        return {"code": source_hash("midrib.jobs.attribute", *model_modules())}

    def score_inputs(self, key: str) -> Values:
        return self._test_inputs() | self._trained(self.recipe_with("score", key), "model.midrib")

    def score_job(self, key: str) -> Values:
        labelling = labelling_settings(self.recipe_with("score", key))
        return self._test_clouds() | {"labelling": labelling, "code": labelling_hash("midrib.jobs.score")}

    def study_inputs(self, study: str) -> list[str]:
        runs = [run for by_seed in self._study_runs(study) for run in by_seed]
        return list(dict.fromkeys(path for run in runs for path in run.values()))

    def study_job(self, study: str) -> Values:
        return {
            "study": self.study(study)[0].model_dump(),
            "runs": self._study_runs(study),
            "origin": self._origin(),
            "code": source_hash("midrib.jobs.study", "midrib.report.*"),
        }

    def ingest_memory(self, shard: str) -> int:
        loaded = [] if self.description.simulated else [f for f in self._files(shard) if not streams(f)]
        return ingest_mb(max((file.stat().st_size for file in loaded), default=0))

    def stage_memory(self, stage: str, shard: str) -> int:
        return stage_mb(stage, self._most_points(shard))

    def stage_threads(self, shard: str) -> int:
        """A small cloud has little work to share. With one thread each, jobs start up side by side."""
        return 1 if self._most_points(shard) < _POINTS_TO_SHARE else _STAGE_THREADS

    def pooled_memory(self, stage: str) -> int:
        """Return the need of a job that holds all training and validation clouds."""
        sizes = self.surveyed()["sizes"]
        return stage_mb(stage, sum(sum(sizes.get(s, [])) for s in self.dataset.shards_of("train", "val")))

    def scoring_memory(self, stage: str) -> int:
        return max(self.stage_memory(stage, shard) for shard in self.dataset.shards_of("test"))

    def labelling_memory(self) -> int:
        """Return the need of a job that labels the test clouds and then scores them."""
        return max(LABELLING_MB, self.scoring_memory("instance_scores"))

    def _study_runs(self, study: str) -> list[list[dict[str, str]]]:
        """Return the files of each variant's run with each seed."""

        def files(recipe: ResolvedRecipe) -> dict[str, str]:
            partition = {"partition": self._partition_file(recipe)} if recipe.labels_parts else {}
            trained = self._trained(recipe, "model.midrib", "history.csv", "cost.json")
            return trained | partition | {"score": str(self.folder("score", recipe))}

        return [list(map(files, by_seed)) for by_seed in self.resolved_study(study)]

    def _most_points(self, shard: str) -> int:
        return max(self.surveyed()["sizes"].get(shard, [0]))

    def _origin(self) -> Values:
        simulated = self.description.simulated is not None
        return {"dataset": self.results.name, "source": self.description.source, "simulated": simulated}

    def _test_inputs(self) -> Values:
        return {kind: self.test_shards(kind) for kind in ("ingest", "labels")}

    def _test_clouds(self) -> Values:
        return {
            "sources": {source.name: str(source.path) for source in self.dataset.sources["test"]},
            "reading": self.description.reading.model_dump(),
        }

    def _trained(self, recipe: ResolvedRecipe, *names: str) -> dict[str, str]:
        folder = self.folder(training_stage(recipe), recipe)
        return {Path(name).stem: str(folder / name) for name in names}

    def _partition_file(self, recipe: ResolvedRecipe) -> str:
        return str(self.folder("partition_report", recipe) / "partition.csv")

    def _to_score(self, experiment: str) -> Values:
        return self._test_inputs() | {
            "predicted": str(self.results / "stages" / "predict" / experiment),
            "model": str(self.results / experiment / "model.midrib"),
        }

    def _to_learn_from(self, stages: list[str], recipe: ResolvedRecipe) -> Values:
        inputs = {}
        for split in SPLITS[:2]:
            inputs[f"{split}_labels"] = self.ingested("labels", split)
            inputs |= {f"{split}_{name}": each for name, each in self._results(stages, recipe, split).items()}
        return inputs

    def _results(self, stages: list[str], recipe: ResolvedRecipe, split: Split) -> dict[str, list[str]]:
        shards = self.dataset.shards_of(split)
        return {stage: [self.result(stage, recipe, shard) for shard in shards] for stage in stages}

    def _strength(self, recipe: ResolvedRecipe) -> dict[str, str]:
        """Return the file with the partition's strength, if that has to be found."""
        partition = recipe.partition
        if not recipe.has_partition or (partition.method, partition.strength) != ("cut_pursuit", "auto"):
            return {}
        key = self.folder("partition", recipe.for_labelling()).name
        return {"strength": str(self.results / "stages" / "strength" / key / "found.json")}

    def _files(self, shard: str) -> list[Path]:
        return [file for source in self.dataset.shards[shard] for file in source.files]
