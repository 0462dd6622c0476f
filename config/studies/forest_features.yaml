question: Does the forest gain from entanglement, or from Superpoint Graph's features? (Rigotto, §7.1)
experiments:
  - 3def_original_unary
  - 3def_original
  - 3def_shape_unary
  - 3def_shape
  - 3def_combined_unary
  - 3def_combined
  - 3def_points
  - 3def_superpoints
baseline: 3def_original_unary
published:
  s3dis:
    source: Rigotto 2019, Tables 7.1, 7.2 and 7.7
    classes: [ceiling, floor, wall, column, beam, window, door, table, chair, bookcase, sofa, board, clutter]
    figures:
      3def_original_unary:
        accuracy: 77.01
        precision: 48.55
        recall: 52.49
        f1: 47.31
        class_accuracy: [95.25, 96.73, 93.27, 97.99, 97.14, 98.09, 97.57, 97.24, 97.96, 97.25, 94.53, 99.24, 91.69]
      3def_original:
        accuracy: 79.42
        precision: 51.59
        recall: 55.41
        f1: 51.15
        class_accuracy: [95.33, 98.2, 93.68, 97.74, 97.45, 98.53, 97.42, 97.45, 97.8, 99.1, 95.05, 99.28, 91.75]
      3def_shape_unary:
        accuracy: 36.21
        precision: 30.17
        recall: 30.88
        f1: 25.39
        class_accuracy: [81.42, 76.01, 87.4, 87.88, 93.42, 94.93, 90.33, 89.58, 95.72, 98.5, 91.52, 95.28, 90.35]
      3def_shape:
        accuracy: 66.02
        precision: 41.07
        recall: 40.79
        f1: 38.56
        class_accuracy: [94.54, 92.2, 91.22, 96.97, 91.75, 98.24, 93.74, 95.91, 95.48, 99.2, 93.4, 98.83, 90.51]
      3def_combined_unary:
        accuracy: 78.22
        precision: 48.67
        recall: 53.42
        f1: 48.33
        class_accuracy: [95.26, 98.2, 93.45, 98.15, 96.88, 97.92, 97.47, 97.15, 97.89, 98.69, 94.4, 99.16, 91.73]
      3def_combined:
        accuracy: 79.41
        precision: 51.21
        recall: 55.33
        f1: 50.99
        class_accuracy: [95.02, 98.23, 93.71, 98.02, 97.46, 98.34, 97.64, 97.47, 97.79, 99.04, 95.3, 99.34, 91.41]
      3def_points:
        accuracy: 11.6
        precision: 5.84
        recall: 6.69
        f1: 4.24
        class_accuracy: [63.49, 77.77, 59.59, 98.88, 98.53, 95.65, 82.56, 93.57, 97.16, 84.97, 91.49, 99.62, 79.85]
      3def_superpoints:
        accuracy: 14.79
        precision: 9.2
        recall: 11.89
        f1: 7.48
        class_accuracy: [59.85, 70.27, 76.43, 93.47, 96.82, 94.15, 90.79, 90.62, 92.41, 90.74, 90.25, 96.75, 86.98]
