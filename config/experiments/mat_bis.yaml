# Ceccarelli's MAT-BIS (Table 5.11): the bisector of both balls.
model:
  features:
    - colour
    - height
    - interior_bisector
    - exterior_bisector
