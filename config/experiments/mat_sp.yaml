# Ceccarelli's MAT-SP (Table 5.11): the spokes of the interior ball.
model:
  features:
    - colour
    - height
    - interior_spokes
