from pathlib import Path

from midrib.jobs.predict import predict
from midrib.jobs.running import job

with job(snakemake):
    predict(Path(snakemake.input.model), snakemake.params.job, *map(Path, snakemake.output))
