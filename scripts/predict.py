from pathlib import Path
from shutil import copyfile

from midrib.jobs.predict import predict
from midrib.jobs.running import job

with job(snakemake):
    given, made = snakemake.input, snakemake.output
    predict(Path(given.model), snakemake.params.job, Path(made.copies), Path(made.indices))
    copyfile(given.model, made.model)
    copyfile(given.history, made.history)
