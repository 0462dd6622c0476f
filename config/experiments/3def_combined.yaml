# Rigotto's Table 7.1: the original and the shape features, with entanglement.
colour_space: lab
partition:
  method: segments
  seeds: [6]
model:
  name: forest
  features: [colour, shape]
  regions: [geometry]
