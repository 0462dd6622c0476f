# Rigotto's §6.6: outliers are removed.
colour_space: lab
prepare:
  outliers: {k: 6, deviations: 3}
partition:
  method: segments
model:
  name: forest
