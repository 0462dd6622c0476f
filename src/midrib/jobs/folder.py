"""The jobs that label a folder with a given model: one for each file."""

from functools import cached_property
from pathlib import Path
from typing import Any

from midrib.errors import MidribError
from midrib.io.copies import copies_in
from midrib.jobs.config import Config
from midrib.jobs.source_hash import labelling_hash


class FolderPlan:
    def __init__(self, config: Config) -> None:
        self.config = config

    @cached_property
    def sources(self) -> dict[str, Path]:
        """Return the source of each copy, by the copy's path within `out`."""
        config = self.config
        if not (config.model and config.clouds):
            raise MidribError(
                "label needs a model and a folder: --config model=FILE clouds=FOLDER out=FOLDER"
            )
        for path in config.model, config.clouds:
            if not path.exists():
                raise MidribError(f"{path}: not found; check the path")
        # Snakemake deletes a job's output before it starts, so an input must never be one.
        copies = copies_in(config.out, [config.clouds])
        return {copy.relative_to(config.out).as_posix(): source for copy, source in copies.items()}

    def copies(self) -> list[str]:
        return [str(self.config.out / name) for name in self.sources]

    def inputs(self, name: str) -> dict[str, str]:
        return {"model": str(self.config.model), "source": str(self.sources[name])}

    def job(self, name: str) -> dict[str, Any]:
        stats = [Path(path).stat() for path in self.inputs(name).values()]
        return {
            "options": self.config.labelling.model_dump(),
            "files": [(stat.st_size, stat.st_mtime_ns) for stat in stats],
            "code": labelling_hash("midrib.pipeline.labelling"),
        }
