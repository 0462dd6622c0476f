"""Midrib labels every point of a 3D scan."""
