# Ceccarelli's baseline (Table 5.1): no medial axis.
model:
  features:
    - colour
    - height
