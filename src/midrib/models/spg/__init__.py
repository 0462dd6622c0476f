"""Superpoint Graph (Landrieu and Simonovsky 2018)."""
