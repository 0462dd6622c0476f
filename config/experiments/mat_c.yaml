# Ceccarelli's MAT-C (Table 5.1): the centre of both balls.
model:
  features:
    - colour
    - height
    - interior_centre
    - exterior_centre
