from pathlib import Path

from midrib.jobs.running import job
from midrib.jobs.stage import run_on_shard

with job(snakemake):
    run_on_shard(dict(snakemake.input.items()), snakemake.params.job, Path(snakemake.output[0]))
