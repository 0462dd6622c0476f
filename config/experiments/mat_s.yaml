# Ceccarelli's MAT-S (Table 5.5): the separation angle of both balls.
model:
  features:
    - colour
    - height
    - interior_separation
    - exterior_separation
