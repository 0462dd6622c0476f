question: Do the initial radius and the denoising angles matter? (Ceccarelli, §3.2.4)
experiments: [mat_rs]
cases:
  default: {}
  radius 4 m: {medial: {radius: 4}}
  radius 40 m: {medial: {radius: 40}}
  no denoising: {medial: {planar_deg: 0, preserve_deg: 0}}
  no planar angle: {medial: {planar_deg: 0}}
  no preserving angle: {medial: {preserve_deg: 0}}
baseline: default
