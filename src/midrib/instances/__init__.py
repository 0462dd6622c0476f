"""From embeddings and classes to objects. These take and return arrays."""
