# Rigotto's Table 7.2: a plain forest on Superpoint Graph's features of each point.
colour_space: lab
partition:
  method: points
model:
  name: forest
  features: [colour, height, shape]
  regions: []
  tests: []
