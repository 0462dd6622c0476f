# Loaded by itself. Jobs that were killed run again, and training picks up from its checkpoint.
rerun-incomplete: true
resources:
  gpu: 1
