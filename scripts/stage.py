from midrib.jobs.running import job, whole_folders
from midrib.jobs.stage import run_on_shard

with job(snakemake), whole_folders(snakemake.output) as folders:
    run_on_shard(dict(snakemake.input.items()), snakemake.params.job, *folders)
