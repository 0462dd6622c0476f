# Rigotto's Table 7.3: the lowest and highest point of each neighbourhood's box.
partition:
  features: [colour, shape, box_heights]
model:
  name: spg
  features: [colour, shape, box_heights]
