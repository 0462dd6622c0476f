# Ceccarelli's partition 2 (Table 5.13): shape, and the radius and separation angle of both balls.
partition:
  features: [shape, interior_radius, exterior_radius, interior_separation, exterior_separation]
  position_weight: 0
model:
  name: spg
