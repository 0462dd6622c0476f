from pathlib import Path

from midrib.jobs.running import job
from midrib.jobs.train import train

with job(snakemake):
    train(dict(snakemake.input.items()), snakemake.params.job, *map(Path, snakemake.output))
