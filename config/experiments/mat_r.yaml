# Ceccarelli's MAT-R (Table 5.5): the radius of both balls.
model:
  features:
    - colour
    - height
    - interior_radius
    - exterior_radius
