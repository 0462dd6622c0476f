# snakemake --workflow-profile workflow/profiles/slurm results/<dataset>/studies/<study>/report.html
# Name your cluster's partitions in MIDRIB_CPU_PARTITION and MIDRIB_GPU_PARTITION. See docs/clusters.md.
__use_yte__: true
__definitions__:
  - from os import environ

executor: slurm
jobs: 100
cores: 8  # the most that one job or group asks for
latency-wait: 60
keep-going: true
rerun-incomplete: true
retries: 3  # each with twice the memory and more time; training goes on from its checkpoint

default-resources:
  slurm_partition: ?repr(environ.get("MIDRIB_CPU_PARTITION", "cpu"))
  runtime: 60 * attempt

set-resources:
  train:
    slurm_partition: ?repr(environ.get("MIDRIB_GPU_PARTITION", "gpu"))
    runtime: 240

# Short jobs share an allocation: the geometry of two shards is one Slurm job.
groups:
  simulate: reading
  ingest: reading
  prepare: geometry
  ground: geometry
  shape: geometry
  boxes: geometry
  shells: geometry
  normals: geometry
  medial: geometry
  sheets: geometry
  sheet_graph: geometry
  partition: regions
  graph: regions
  pairs: regions
group-components:
  reading: 2
  geometry: 2
  regions: 2
