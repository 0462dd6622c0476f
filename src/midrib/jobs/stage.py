"""Run one stage on every cloud of a shard."""

import json
from pathlib import Path
from typing import Any

from midrib.jobs.tables import clouds_of, write_json, write_table
from midrib.pipeline.stages import run_stage


def run_on_shard(inputs: dict[str, str], job: dict[str, Any], output: Path) -> None:
    settings = job["settings"]
    if found := inputs.pop("strength", None):
        settings = settings | json.loads(Path(found).read_text())
    for cloud, tables in clouds_of({stage: [folder] for stage, folder in inputs.items()}):
        write_table(output, cloud, run_stage(job["stage"], tables, settings))
    write_json(output / "settings.json", settings)
