# Rigotto's §6.6: both levelled and filtered.
colour_space: lab
prepare:
  level: true
  outliers: {k: 6, deviations: 3}
ground:
  method: floor
partition:
  method: segments
model:
  name: forest
