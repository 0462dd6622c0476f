# Rigotto's Table 7.3: the areas of each neighbourhood's box.
partition:
  features: [colour, shape, box_areas]
model:
  name: spg
  features: [colour, shape, box_areas]
