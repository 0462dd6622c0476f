# The most accurate model that trains in minutes on a CPU: pyramid networks and, on dense scans, a forest.
partition:
  method: segments
  seeds: [5, 7, 11]
model:
  name: pyramid
training:
  optimiser: muon
  batch_size: 6
  weight_decay: 0.1
  label_smoothing: 0.05
  colour_drop: 0.1
