# Ceccarelli's future work: medial sheets as superpoints, linked by their own adjacency.
partition:
  method: sheets
graph:
  adjacency: sheets
model:
  name: spg
