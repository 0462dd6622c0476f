# JSIS3D with the released inputs and bandwidth: positions and colour.
model:
  name: jsis3d
  bandwidth: 1.5
training:
  optimiser: muon
  weight_decay: 0.03
  label_smoothing: 0.05
  colour_drop: 0.05
