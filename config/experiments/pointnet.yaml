# PointNet, with its two transformation networks.
model:
  name: pointnet
training:
  optimiser: muon
  weight_decay: 0.03
  label_smoothing: 0.05
  colour_drop: 0.05
