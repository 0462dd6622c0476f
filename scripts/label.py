from midrib import label_file, load_model
from midrib.jobs.running import job

with job(snakemake):
    given = snakemake.input
    label_file(load_model(given.model), given.source, snakemake.output[0], **snakemake.params.job["options"])
