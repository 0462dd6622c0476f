# Ceccarelli's future work: medial sheets as superpoints, linked by Delaunay.
partition:
  method: sheets
graph:
  adjacency: delaunay
model:
  name: spg
