# Rigotto's Table 7.3, the baseline: colour and shape alone.
partition:
  features: [colour, shape]
model:
  name: spg
  features: [colour, shape]
