question: Do the batch size and the points sampled from a superpoint matter? (Rigotto, §6.4)
experiments: [spg]
cases:
  2 × 128: {training: {batch_size: 2}, model: {part_points: 128}}
  8 × 512: {training: {batch_size: 8}, model: {part_points: 512}}
  4 × 1024: {training: {batch_size: 4}, model: {part_points: 1024}}
  2 × 2048: {training: {batch_size: 2}, model: {part_points: 2048}}
  8 × 1024: {training: {batch_size: 8}, model: {part_points: 1024}}
baseline: 2 × 128
published:
  s3dis:
    source: Rigotto 2019, Table 6.2
    note: He trained the last for 100 epochs, and the others for 200.
    figures:
      2 × 128: {miou: 53.8, accuracy: 85.92}
      8 × 512: {miou: 57.4, accuracy: 85.56}
      4 × 1024: {miou: 56.49, accuracy: 86.14}
      2 × 2048: {miou: 60.56, accuracy: 86.38}
      8 × 1024: {miou: 50.27, accuracy: 82.68}
