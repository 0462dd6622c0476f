# Ceccarelli's Table 5.8: radii and separation angles without colour.
model:
  features:
    - height
    - interior_radius
    - exterior_radius
    - interior_separation
    - exterior_separation
