# Ceccarelli's future work: learning on the medial atoms, with labels carried back to the surface.
learn_on: atoms
model:
  name: spg
  features: [sensors, height, interior_radius, exterior_radius, interior_separation, exterior_separation]
