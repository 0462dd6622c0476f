from pathlib import Path

from midrib.jobs.evaluate import evaluate
from midrib.jobs.running import job

with job(snakemake):
    evaluate(dict(snakemake.input.items()), snakemake.params.job, Path(snakemake.output.metrics).parent)
