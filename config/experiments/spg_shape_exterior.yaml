# Ceccarelli's partition 4 (Table 5.13): shape, and the radius and angle of the exterior ball.
partition:
  features: [shape, exterior_radius, exterior_separation]
  position_weight: 0
model:
  name: spg
