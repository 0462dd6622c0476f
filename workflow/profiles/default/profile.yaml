# Loaded by itself, through the link `profiles` beside the Snakefile.
cores: all
rerun-incomplete: true  # jobs that were killed run again, and training picks up from its checkpoint
