# Ceccarelli's partition 1 (Table 5.13): the four shape features.
partition:
  features: [shape]
model:
  name: spg
