question: Does Superpoint Graph gain from the forest's features? (Rigotto, §7.2)
experiments:
  - spg_original
  - spg_box_areas
  - spg_box_heights
  - spg_box_sides
  - spg_box_all
  - spg_lab
  - spg_box_heights_network
  - spg_box_heights_partition
  - spg_box_ratios
baseline: spg_original
published:
  s3dis:
    source: Rigotto 2019, Tables 7.3, 7.4, 7.6 and 7.8
    note: The ratios broke his solver, so he has no figure for them and left them out of spg_box_all.
    classes: [ceiling, floor, wall, column, beam, window, door, table, chair, bookcase, sofa, board, clutter]
    figures:
      spg_original:
        miou: 34.37
        accuracy: 75.72
        precision: 56.5
        recall: 44
        f1: 43.43
        class_recall: [92.32, 99.29, 95.24, 4.75, 0, 30.6, 27.95, 44.18, 92.03, 20.77, 0, 0, 64.8]
      spg_box_areas:
        miou: 28.71
        accuracy: 69.88
        precision: 53.02
        recall: 38.28
        f1: 36.61
        class_recall: [79.05, 99.13, 92.38, 1.45, 0, 9.7, 18.1, 47.27, 75.7, 12.45, 0.23, 0.07, 62.05]
      spg_box_heights:
        miou: 35.93
        accuracy: 75.94
        precision: 59.03
        recall: 44.84
        f1: 45.08
        class_recall: [93.49, 98.79, 96.93, 7.06, 0, 25.21, 39.63, 60.11, 88.12, 17.41, 0, 0.32, 55.81]
      spg_box_sides:
        miou: 29.26
        accuracy: 72.24
        precision: 60.31
        recall: 36.63
        f1: 36.8
        class_recall: [96.06, 99.3, 92.53, 16.54, 1, 5.96, 11.94, 32.21, 41.87, 7.19, 0.49, 0, 70.65]
      spg_box_all:
        miou: 32.24
        accuracy: 72.41
        precision: 59.06
        recall: 39.75
        f1: 42.05
        class_recall: [83.5, 96, 95.32, 5.27, 0, 20.38, 22.85, 39.51, 56.86, 24.87, 0.69, 9.42, 62]
      spg_lab:
        miou: 31.18
        accuracy: 73.86
        precision: 51.84
        recall: 40.12
        f1: 38.36
        class_recall: [96.15, 98.5, 97.22, 0.37, 0, 9.51, 12.54, 56.05, 87.39, 7.53, 0, 0, 56.24]
      spg_box_heights_network:
        miou: 30.4
        accuracy: 72.44
        precision: 60.25
        recall: 37.62
        f1: 38.88
        class_recall: [94.18, 99.19, 95.1, 12.88, 3, 10.19, 26.26, 15.26, 59.43, 12.8, 0.09, 1.38, 59.53]
      spg_box_heights_partition:
        miou: 35.34
        accuracy: 75.59
        precision: 65.96
        recall: 43.67
        f1: 44.63
        class_recall: [83.94, 99.6, 96.42, 6.49, 0, 13.68, 24.03, 54.15, 89.14, 37.74, 0.57, 0.04, 61.86]
