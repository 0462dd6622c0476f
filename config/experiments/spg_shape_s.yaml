# Ceccarelli's partition 6 (Table 5.13): shape, and both separation angles.
partition:
  features: [shape, interior_separation, exterior_separation]
  position_weight: 0
model:
  name: spg
