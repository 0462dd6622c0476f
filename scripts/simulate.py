from pathlib import Path

from midrib.jobs.running import job
from midrib.jobs.simulate import simulate

with job(snakemake):
    simulate(snakemake.wildcards.scene, int(snakemake.wildcards.seed), Path(snakemake.output[0]))
