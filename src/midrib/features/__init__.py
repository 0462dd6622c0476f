"""Named features: what a model is told about each point."""
