from pathlib import Path

from midrib.jobs.attribute import attribute
from midrib.jobs.running import job

with job(snakemake):
    attribute(dict(snakemake.input.items()), *map(Path, snakemake.output))
