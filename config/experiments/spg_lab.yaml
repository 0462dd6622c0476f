# Rigotto's Table 7.4: CIELAB in place of RGB.
colour_space: lab
partition:
  features: [colour, shape]
model:
  name: spg
  features: [colour, shape]
