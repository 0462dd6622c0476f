# Simulated rooms with S3DIS's classes and instance ids, generated into results/demo_rooms/simulated/.
source: Midrib's simulated rooms
simulated: {scene: room, train: 8, val: 2, test: 3}
scene: indoor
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
  clutter: [12]
