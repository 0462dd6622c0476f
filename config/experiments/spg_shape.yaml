# Ceccarelli's partition 1 (Table 5.13): the four shape features.
partition:
  features: [shape]
  position_weight: 0
model:
  name: spg
