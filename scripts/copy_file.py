import shutil

from midrib.jobs.running import job

with job(snakemake):
    shutil.copyfile(snakemake.input[0], snakemake.output[0])
