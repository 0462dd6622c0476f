# Rigotto's Table 7.1: the original 18 features, without entanglement.
colour_space: lab
partition:
  method: segments
  seeds: [6]
model:
  name: forest
  features: [colour]
  regions: [geometry]
  tests: []
