# Rigotto's Table 7.5: the heights in the network only.
partition:
  features: [colour, shape]
model:
  name: spg
  features: [colour, shape, box_heights]
