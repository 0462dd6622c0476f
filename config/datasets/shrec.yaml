# SHREC 2020 street scenes, labelled by CycloMedia, with the codes of Ceccarelli's Table 4.3. Code 0 is ignored.
# Tested on an imitation of its layout. To correct it, copy this file to data/shrec/dataset.yaml.
source: the SHREC 2020 track on semantic segmentation of street scenes, with data from CycloMedia
scene: outdoor
splits:
  train: ["[Tt]rain*/*.txt"]
  val: ["[Vv]al*/*.txt"]
  test: ["[Tt]est*/*.txt"]
default_columns: [x, y, z, label]
classes:
  building: [1]
  car: [2]
  ground: [3]
  pole: [4]
  vegetation: [5]
