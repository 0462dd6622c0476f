# Ceccarelli's Table 5.17: superedges compare only the mean radius and angle.
graph:
  features: [medial_mean]
model:
  name: spg
