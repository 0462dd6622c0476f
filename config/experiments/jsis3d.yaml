# JSIS3D: classes and instances from MT-PNet, mean shift and the multi-value CRF.
# PointNet sees no neighbourhoods, so it is told about them.
model:
  name: jsis3d
  features:
    - colour
    - height
    - normal
    - shape
    - box_sides
    - interior_radius
    - exterior_radius
    - interior_separation
    - exterior_separation
training:
  optimiser: muon
  weight_decay: 0.03
  label_smoothing: 0.05
  colour_drop: 0.05
