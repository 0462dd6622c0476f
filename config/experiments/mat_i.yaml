# Ceccarelli's MAT-I (Table 5.1): the centre of the interior ball.
model:
  features:
    - colour
    - height
    - interior_centre
