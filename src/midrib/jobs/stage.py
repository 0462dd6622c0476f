"""Run one stage on every cloud of a shard."""

from pathlib import Path
from typing import Any

from midrib.jobs.tables import clouds_in, read_table, write_json, write_table
from midrib.pipeline.stages import STAGES, run_stage


def run_on_shard(inputs: dict[str, str], job: dict[str, Any], output: Path) -> None:
    stage, settings = job["stage"], job["settings"]
    folders = {name: Path(inputs[name]) for name in STAGES[stage].reads}
    for cloud in clouds_in(folders[STAGES[stage].reads[0]]):
        tables = {name: read_table(folder, cloud) for name, folder in folders.items()}
        write_table(output, cloud, run_stage(stage, tables, settings))
    write_json(output / "settings.json", settings)
