# JSIS3D without the CRF, as Rigotto ran it. It shares its training with jsis3d.
model:
  name: jsis3d
  crf: {steps: 0}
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
