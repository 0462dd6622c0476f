# Rigotto's Table 7.3: the ratios, which broke his solver, of each neighbourhood's box.
partition:
  features: [colour, shape, box_ratios]
model:
  name: spg
  features: [colour, shape, box_ratios]
