from pathlib import Path

from midrib.jobs.running import job
from midrib.jobs.survey import survey
from midrib.jobs.warm_up import warm_up

with job(snakemake):
    survey(dict(snakemake.input.items()), snakemake.params.job, Path(snakemake.output[0]))
    warm_up()
