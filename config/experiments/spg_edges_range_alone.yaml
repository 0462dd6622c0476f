# Ceccarelli's Table 5.18: superedges compare only the least and greatest radius and angle.
graph:
  features: [medial_range]
model:
  name: spg
