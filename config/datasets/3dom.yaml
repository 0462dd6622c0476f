# 3DOMcity (Özdemir, Toschi and Remondino 2019), with the codes of Ceccarelli's Table 4.4.
# Tested on an imitation: its real file names and columns are not public. To correct them, copy this file to
# data/3dom/dataset.yaml and edit it there.
source: the 3DOMcity benchmark, on request from the 3DOM unit of Fondazione Bruno Kessler (FBK)
scene: outdoor
# It is a scale model. Set the metres of town that one unit stands for, so that a storey is about 3.
units: 1
splits:
  train: ["train/*", "*[Tt]rain*"]
  val: ["val/*", "*[Vv]alid*"]
  test: ["test/*", "*[Tt]est*", "*[Ee]val*"]
default_columns: [x, y, z, red, green, blue, label]
classes:
  ground: [0]
  grass: [1]
  shrub: [2]
  tree: [3]
  facade: [4]
  roof: [5]
