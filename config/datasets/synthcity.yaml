# SynthCity (Griffiths and Boehm 2019), a synthetic mobile scan, with the codes of Ceccarelli's Table 4.5.
# Tested on an imitation of its layout. To correct it, copy this file to data/synthcity/dataset.yaml.
source: the synthetic SynthCity dataset of Griffiths and Boehm, University College London
scene: outdoor
splits:
  train: ["**/area[124-9].parquet"]
  val: []
  test: ["**/area3.parquet"]
label_field: label
classes:
  building: [0]
  car: [1]
  natural_ground: [2]
  ground: [3]
  pole_like: [4]
  road: [5]
  street_furniture: [6]
  tree: [7]
  pavement: [8]
