# JSIS3D with PointNet++ as its backbone.
model:
  name: jsis3d
  backbone: pointnet2
  features: [colour, height, normal, shape]
training:
  optimiser: muon
  weight_decay: 0.03
  label_smoothing: 0.05
  colour_drop: 0.05
