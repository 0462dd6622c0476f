from pathlib import Path

from midrib.jobs.publish import publish
from midrib.jobs.running import job

with job(snakemake):
    publish([*map(Path, snakemake.input)], [*map(Path, snakemake.output)], snakemake.params.settings)
