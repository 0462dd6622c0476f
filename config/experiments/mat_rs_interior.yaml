# Ceccarelli's Table 5.7: the radius and separation angle of the interior ball alone.
model:
  features:
    - colour
    - height
    - interior_radius
    - interior_separation
