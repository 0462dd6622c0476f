# JSIS3D: classes and instances from MT-PNet, mean shift and the multi-value CRF.
model:
  name: jsis3d
  features: [colour, height, normal, shape]
training:
  optimiser: muon
  batch_size: 4
  weight_decay: 0.03
  label_smoothing: 0.05
