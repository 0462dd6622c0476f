from midrib.jobs.publish import publish
from midrib.jobs.running import job

with job(snakemake):
    publish(dict(snakemake.input.items()), snakemake.params.job, dict(snakemake.output.items()))
