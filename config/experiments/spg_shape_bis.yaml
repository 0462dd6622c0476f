# Ceccarelli's partition 7 (Table 5.13): shape, and the bisector of the interior ball.
partition:
  features: [shape, interior_bisector]
  position_weight: 0
model:
  name: spg
