question: Does noise take away the gain from the medial axis? (Ceccarelli, §5.1.5)
experiments: [rgb, mat_rs]
grid:
  prepare.noise: [0, 0.05, 0.25]
baseline: rgb
