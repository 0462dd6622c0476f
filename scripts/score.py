from pathlib import Path

from midrib.jobs.running import job
from midrib.jobs.score import score

with job(snakemake):
    score(dict(snakemake.input.items()), snakemake.params.job, Path(snakemake.output[0]))
