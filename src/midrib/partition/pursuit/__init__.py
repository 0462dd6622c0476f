"""The workings of cut pursuit."""
