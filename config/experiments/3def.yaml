# The 3D Entangled Forest, on three scales of segments and with features of their surroundings.
colour_space: lab
partition:
  method: segments
model:
  name: forest
