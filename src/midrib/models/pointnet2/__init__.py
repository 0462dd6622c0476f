"""PointNet++ (Qi et al. 2017) in plain torch."""
