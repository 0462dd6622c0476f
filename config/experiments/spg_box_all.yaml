# Rigotto's Table 7.3: all the features of each neighbourhood's box.
partition:
  features: [colour, shape, box_sides, box_areas, box_heights, box_ratios]
model:
  name: spg
  features: [colour, shape, box_sides, box_areas, box_heights, box_ratios]
