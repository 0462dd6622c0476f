from pathlib import Path

from midrib.jobs.instance_scores import score_instances
from midrib.jobs.running import job

with job(snakemake):
    score_instances(dict(snakemake.input.items()), Path(snakemake.output[0]))
