# The most accurate model that trains in minutes on a CPU: pyramid networks and, on dense scans, a forest.
colour_space: lab
partition:
  method: segments
model:
  name: pyramid
training:
  optimiser: muon
  batch_size: 4
  weight_decay: 0.1
  label_smoothing: 0.05
