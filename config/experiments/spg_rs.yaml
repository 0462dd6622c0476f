# Ceccarelli's partition 8 (Table 5.13): radii and separation angles alone.
partition:
  features: [interior_radius, exterior_radius, interior_separation, exterior_separation]
  position_weight: 0
model:
  name: spg
