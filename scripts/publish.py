from shutil import copyfile

from midrib.jobs.running import job

with job(snakemake):
    for trained, published in zip(snakemake.input, snakemake.output, strict=True):
        copyfile(trained, published)
