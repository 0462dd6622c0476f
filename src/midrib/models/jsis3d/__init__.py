"""JSIS3D: classes and instances together."""
