# Superpoint Graph, with a partition by shape, colour and height.
model:
  name: spg
