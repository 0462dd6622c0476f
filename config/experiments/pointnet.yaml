# PointNet, with its two transformation networks.
model:
  name: pointnet
training:
  optimiser: muon
  batch_size: 4
  weight_decay: 0.03
  label_smoothing: 0.05
