from pathlib import Path

from midrib import load_model
from midrib.jobs.predict import predict
from midrib.jobs.running import job

with job(snakemake):
    predict(load_model(snakemake.input.model), snakemake.params.job, *map(Path, snakemake.output))
