from pathlib import Path

from midrib.jobs.ingest import ingest_shard
from midrib.jobs.running import job

with job(snakemake):
    ingest_shard(snakemake.params.job, Path(snakemake.output.points), Path(snakemake.output.labels))
