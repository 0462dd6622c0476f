# Rigotto's Table 7.3: the sides of each neighbourhood's box.
partition:
  features: [colour, shape, box_sides]
model:
  name: spg
  features: [colour, shape, box_sides]
