from pathlib import Path

from midrib.jobs.running import job
from midrib.jobs.strength import find_strength

with job(snakemake):
    find_strength(dict(snakemake.input.items()), snakemake.params.job, Path(snakemake.output[0]))
