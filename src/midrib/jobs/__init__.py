"""The workflow's side of the pipeline: which jobs there are, and what each does with its files."""
