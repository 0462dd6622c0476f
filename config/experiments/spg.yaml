# Superpoint Graph, with a partition by shape, sensor channels and height.
model:
  name: spg
