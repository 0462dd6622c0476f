# Rigotto's Table 7.2: a plain forest on superpoints.
colour_space: lab
partition:
  method: cut_pursuit
model:
  name: forest
  features: [colour, height, shape]
  regions: [geometry]
  tests: []
