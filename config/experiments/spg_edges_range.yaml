# Ceccarelli's Table 5.18: superedges also compare the least and greatest radius and angle.
graph:
  features: [geometry, medial_range]
model:
  name: spg
