# Superedges from a Delaunay triangulation, as Landrieu and Simonovsky have them.
graph:
  adjacency: delaunay
model:
  name: spg
