question: Which of PointNet++, Superpoint Graph, JSIS3D and the entangled forest labels best? (Rigotto, §6.7)
experiments: [rgb, spg, jsis3d_no_crf, 3def]
baseline: rgb
published:
  s3dis:
    source: Rigotto 2019, Tables 6.3 and 6.4
    note: >-
      His precision and F1 for JSIS3D cannot be those of points, and are left out. In all rows but Superpoint Graph's,
      column and beam may be swapped, and bookcase and sofa.
    classes: [ceiling, floor, wall, column, beam, window, door, table, chair, bookcase, sofa, board, clutter]
    figures:
      rgb:
        miou: 42.83
        accuracy: 81.84
        precision: 56.12
        recall: 52.22
        f1: 53.32
        class_recall: [94.11, 98.1, 86.03, 0, 0.63, 53.95, 25.87, 73.41, 73.49, 11.78, 56.62, 46.02, 58.85]
      spg:
        miou: 58.1
        accuracy: 86.67
        precision: 73.08
        recall: 66.52
        f1: 68.55
        class_recall: [92.94, 98.84, 94.3, 43.51, 0, 59.01, 67.57, 89.08, 91.98, 80.19, 67.23, 13.15, 66.95]
      jsis3d_no_crf:
        miou: 41.94
        accuracy: 81.8
        recall: 50.41
        class_recall: [96.58, 98.47, 91.07, 0, 4.38, 57.75, 14.94, 60.09, 77.48, 31.01, 53, 19.4, 51.09]
      3def:
        accuracy: 79.42
        precision: 51.59
        recall: 55.41
        f1: 51.15
        class_recall: [92.58, 96.84, 80.39, 0, 70.2, 54.37, 41.02, 76.81, 74.63, 52.08, 52.28, 1.14, 27.87]
