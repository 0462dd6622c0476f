# A simulated town with 3DOM's classes. Its clouds are generated into results/demo/simulated/.
source: Midrib's simulated town
simulated: {scene: town, train: 4, val: 1, test: 2}
scene: outdoor
classes:
  ground: [0]
  grass: [1]
  shrub: [2]
  tree: [3]
  facade: [4]
  roof: [5]
