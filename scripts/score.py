from midrib.jobs.running import job, whole_folders
from midrib.jobs.score import score

with job(snakemake), whole_folders(snakemake.output) as folders:
    score(dict(snakemake.input.items()), snakemake.params.job, *folders)
