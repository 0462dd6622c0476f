from midrib.files import copy_whole
from midrib.jobs.running import job

with job(snakemake):
    copy_whole(snakemake.input[0], snakemake.output[0])
