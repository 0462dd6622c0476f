# Rigotto's §6.6: each cloud is turned level, and heights are above one floor.
colour_space: lab
prepare:
  level: true
ground:
  method: floor
partition:
  method: segments
model:
  name: forest
