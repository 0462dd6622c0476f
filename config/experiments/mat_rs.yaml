# Ceccarelli's MAT-RS (Table 5.1), her best: the radius and separation angle of both balls.
model:
  features:
    - colour
    - height
    - interior_radius
    - exterior_radius
    - interior_separation
    - exterior_separation
