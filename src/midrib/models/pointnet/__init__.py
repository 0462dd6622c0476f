"""PointNet."""
