# Rigotto's Table 7.1: only colour and Superpoint Graph's shape features, without entanglement.
colour_space: lab
partition:
  method: segments
  seeds: [6]
model:
  name: forest
  features: [colour, shape]
  regions: []
  tests: []
