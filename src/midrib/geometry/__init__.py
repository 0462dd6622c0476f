"""Neighbours, sampling, normals and ground. Arrays in, arrays out."""
