question: How much does the medial axis depend on the normals? (Ceccarelli, §3.2.3 and §3.3.2)
experiments: [mat_rs]
grid:
  normals.orientation: [free_space, spanning_tree]
  normals.k: [16, 6, 32]
