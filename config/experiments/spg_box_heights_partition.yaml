# Rigotto's Table 7.5: the heights in the partition only.
partition:
  features: [colour, shape, box_heights]
model:
  name: spg
  features: [colour, shape]
