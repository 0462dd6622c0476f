from pathlib import Path

from midrib.jobs.running import job
from midrib.jobs.study import compare

with job(snakemake):
    compare(snakemake.params.job, Path(snakemake.output.summary).parent)
