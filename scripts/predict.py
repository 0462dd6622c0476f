from midrib import load_model
from midrib.jobs.predict import predict
from midrib.jobs.running import job, whole_folders

with job(snakemake), whole_folders(snakemake.output) as folders:
    predict(load_model(snakemake.input.model), snakemake.params.job, *folders)
