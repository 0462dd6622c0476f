# Ceccarelli's Table 5.17: superedges also compare the mean radius and angle.
graph:
  features: [geometry, medial_mean]
model:
  name: spg
