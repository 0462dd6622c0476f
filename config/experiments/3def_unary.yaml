# The same as 3def, without entanglement.
colour_space: lab
partition:
  method: segments
model:
  name: forest
  tests: []
