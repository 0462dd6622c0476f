from pathlib import Path

from midrib.jobs.running import job
from midrib.report.feature_use import write_feature_use

with job(snakemake):
    write_feature_use(Path(snakemake.input[0]), *map(Path, snakemake.output))
