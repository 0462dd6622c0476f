# Ceccarelli's partition 5 (Table 5.13): shape, and both radii.
partition:
  features: [shape, interior_radius, exterior_radius]
  position_weight: 0
model:
  name: spg
