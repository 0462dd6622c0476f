from midrib.jobs.ingest import ingest_shard
from midrib.jobs.running import job, whole_folders

with job(snakemake), whole_folders(snakemake.output) as folders:
    ingest_shard(snakemake.params.job, *folders)
