"""The workflow's own settings, and the experiments that it can run."""

from pathlib import Path
from typing import Any

from pydantic import Field

from midrib.errors import MidribError
from midrib.pipeline.description import Description
from midrib.pipeline.options import Labelling
from midrib.pipeline.recipe import Budget, Recipe
from midrib.settings import Settings, merged, parse, read_yaml, suggestion


class Config(Settings):
    data: Path = Path("data")
    """The folder that holds a folder per dataset."""
    budget: Budget | None = None
    """Overrides every experiment's budget."""
    seed: int | None = Field(default=None, ge=0)
    """Overrides every experiment's seed."""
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


SCHEMAS: dict[str, type[Settings]] = {"config": Config, "dataset": Description, "experiment": Recipe}


def load_config(overrides: dict[str, Any]) -> Config:
    """Return the working folder's config, changed by Snakemake's."""
    path = Path("config/config.yaml")
    values = read_yaml(path) if path.exists() else {}
    parse(Config, values, path)
    return parse(Config, merged(values, overrides), "--config")


def experiment_files(bundled: Path) -> dict[str, Path]:
    """Return each experiment's file. Those of the working folder come before the bundled ones."""
    folders = bundled / "experiments", Path("config/experiments")
    return {path.stem: path for folder in folders for path in sorted(folder.glob("[!.]*.yaml"))}


def read_recipe(name: str, files: dict[str, Path], config: Config) -> Recipe:
    if name not in files:
        raise MidribError(f"config/experiments/{name}.yaml: not found; {suggestion(name, list(files))}")
    values = read_yaml(files[name])
    parse(Recipe, values, files[name])
    overrides = config.settings | config.model_dump(include={"budget", "seed"}, exclude_none=True)
    return parse(Recipe, merged(values, overrides), "--config settings")
