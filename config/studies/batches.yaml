# Her blocks had 9,000 to 90,000 points. The number of steps is the same throughout.
question: Do the batch size and the points in a block matter to PointNet++? (Ceccarelli, Table 3.5)
experiments: [rgb]
grid:
  training.batch_size: [8, 2, 32]
  model.block_points: [2048, 9000]
