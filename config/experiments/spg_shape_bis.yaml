# Ceccarelli's partition 7 (Table 5.13): shape, and the bisector of the interior ball.
partition:
  features: [shape, interior_bisector]
model:
  name: spg
