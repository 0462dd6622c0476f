from pathlib import Path

from midrib.jobs.partition_report import report_partition
from midrib.jobs.running import job

with job(snakemake):
    report_partition(dict(snakemake.input.items()), snakemake.params.job, Path(snakemake.output[0]))
