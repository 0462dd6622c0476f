"""The workflow's own settings, and the experiments and studies that it can run."""

from functools import reduce
from pathlib import Path
from typing import Any

from pydantic import Field

from midrib.errors import MidribError
from midrib.pipeline.description import Description
from midrib.pipeline.options import Labelling
from midrib.pipeline.recipe import Budget, Recipe
from midrib.pipeline.study import Study
from midrib.settings import Settings, merged, parse, read_yaml, suggestion


class Config(Settings):
    data: Path = Path("data")
    """The folder that holds a folder per dataset."""
    budget: Budget | None = None
    """Overrides every experiment's budget."""
    seed: int | None = Field(default=None, ge=0)
    """Overrides every experiment's seed."""
    seeds: list[int] | None = None
    """Overrides every study's seeds."""
    settings: dict[str, Any] = Field(default={})
    """Overrides any other settings of every experiment, nested as in its file."""
    model: Path | None = None
    """For the target `label`: the model file."""
    clouds: Path | None = None
    """For the target `label`: the folder of clouds."""
    out: Path = Path("results/labelled")
    """For the target `label`: the folder of their copies."""
    labelling: Labelling = Labelling()
    """For the target `label`: the options of `midrib predict`."""

    @property
    def overrides(self) -> dict[str, Any]:
        return self.settings | self.model_dump(include={"budget", "seed"}, exclude_none=True)


SCHEMAS: dict[str, type[Settings]] = {
    "config": Config,
    "dataset": Description,
    "experiment": Recipe,
    "study": Study,
}


def load_config(overrides: dict[str, Any], is_module: bool = False) -> Config:
    """Return the working folder's config, changed by Snakemake's. A module leaves that file to its host."""
    path = Path("config/config.yaml")
    values = read_yaml(path) if path.exists() and not is_module else {}
    parse(Config, values, path)
    return parse(Config, merged(values, overrides), "--config")


def experiment_files(bundled: Path) -> dict[str, Path]:
    return _files(bundled, "experiments")


def study_files(bundled: Path) -> dict[str, Path]:
    return _files(bundled, "studies")


def read_recipe(name: str, files: dict[str, Path], config: Config) -> Recipe:
    return parse(Recipe, merged(_recipe_values(name, files), config.overrides), "--config settings")


def read_study(name: str, files: dict[str, Path], config: Config) -> Study:
    path = _file("studies", name, files)
    study = parse(Study, values := read_yaml(path), path)
    return parse(Study, values | {"seeds": config.seeds}, "--config") if config.seeds else study


def study_recipes(study: Study, path: Path, files: dict[str, Path], config: Config) -> list[list[Recipe]]:
    """Return each variant's recipe for each seed. What a study varies, no override can undo."""
    recipes = []
    for variant in study.variants:
        own = _recipe_values(variant.experiment, files)
        values = reduce(merged, [own, study.settings, config.overrides, variant.changes])
        origin = f"{path}: {variant.name}"
        recipes.append([parse(Recipe, values | {"seed": seed}, origin) for seed in study.seeds])
    return recipes


def _files(bundled: Path, kind: str) -> dict[str, Path]:
    """Return files by name. Those of the working folder come before the bundled ones."""
    folders = bundled / kind, Path("config", kind)
    return {path.stem: path for folder in folders for path in sorted(folder.glob("[!.]*.yaml"))}


def _file(kind: str, name: str, files: dict[str, Path]) -> Path:
    if name not in files:
        raise MidribError(f"config/{kind}/{name}.yaml: not found; {suggestion(name, list(files))}")
    return files[name]


def _recipe_values(name: str, files: dict[str, Path]) -> dict[str, Any]:
    path = _file("experiments", name, files)
    parse(Recipe, values := read_yaml(path), path)
    return values
