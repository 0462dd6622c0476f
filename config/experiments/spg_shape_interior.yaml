# Ceccarelli's partition 3 (Table 5.13): shape, and the radius and angle of the interior ball.
partition:
  features: [shape, interior_radius, interior_separation]
  position_weight: 0
model:
  name: spg
