# Stanford 3D Indoor Spaces (Armeni et al. 2016), with Area 5 for testing. Tested on an imitation of its layout.
source: the Stanford3dDataset_v1.2 download of Armeni et al., on request from Stanford University
scene: indoor
splits:
  train: ["**/Area_[12346]/*/Annotations"]
  val: []
  test: ["**/Area_5/*/Annotations"]
columns: [x, y, z, red, green, blue]
part_codes:
  ceiling: 0
  floor: 1
  wall: 2
  beam: 3
  column: 4
  window: 5
  door: 6
  table: 7
  chair: 8
  sofa: 9
  bookcase: 10
  board: 11
  clutter: 12
  stairs: 13
classes:
  ceiling: [0]
  floor: [1]
  wall: [2]
  beam: [3]
  column: [4]
  window: [5]
  door: [6]
  table: [7]
  chair: [8]
  sofa: [9]
  bookcase: [10]
  board: [11]
  clutter: [12, 13]
