# Ceccarelli's partition 9 (Table 5.13): shape, with stronger links within an interior sheet.
partition:
  features: [shape]
  position_weight: 0
  sheet_weight: 1
model:
  name: spg
