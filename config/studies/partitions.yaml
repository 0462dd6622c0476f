question: Does the medial axis give Superpoint Graph a better partition? (Ceccarelli, §5.2)
experiments:
  - spg_shape
  - spg_shape_rs
  - spg_shape_interior
  - spg_shape_exterior
  - spg_shape_r
  - spg_shape_s
  - spg_shape_bis
  - spg_rs
  - spg_sheet_weights
baseline: spg_shape
published:
  3dom:
    source: Ceccarelli 2020, Tables 5.13 and 5.14
    note: >-
      She kept the strength fixed and counted parts in all five clouds; here each strength is found for parts of
      one mean size. Her last row of scores is headed "Tree" again, and is taken for the roof.
    classes: [ground, grass, shrub, tree, facade, roof]
    figures:
      spg_shape:
        accuracy: 74.36
        class_iou: [47.48, 2.68, 28.89, 66.78, 79.01, 51.74]
        parts: [642, 709, 632, 765, 1685]
      spg_shape_rs:
        accuracy: 64.78
        class_iou: [30.89, 43.67, 1.55, 66.46, 28.24, 21.54]
        parts: [1502, 1620, 1831, 1757, 3511]
      spg_shape_interior:
        accuracy: 62.57
        class_iou: [29.97, 16.51, 42.48, 67.37, 48.54, 0.63]
        parts: [1212, 1651, 1200, 1109, 2300]
      spg_shape_exterior:
        accuracy: 23.53
        class_iou: [30.89, 20.82, 7.06, 29.85, 2.31, 13.4]
        parts: [1269, 1187, 1220, 1282, 2467]
      spg_shape_r:
        accuracy: 71.53
        class_iou: [30.95, 49.88, 37.37, 71, 58.46, 42.23]
        parts: [1661, 1782, 1578, 1626, 3084]
      spg_shape_s:
        accuracy: 64.65
        class_iou: [36.96, 2.54, 49.32, 17.93, 30.75, 44.23]
        parts: [869, 943, 719, 1075, 1539]
      spg_shape_bis:
        accuracy: 67.25
        class_iou: [59.66, 0.02, 57.51, 64.13, 67.64, 3.08]
        parts: [646, 844, 670, 997, 2218]
      spg_rs:
        accuracy: 65.27
        class_iou: [21.41, 36.67, 0.12, 0.29, 39.48, 48.41]
        parts: [893, 708, 946, 701, 1689]
      spg_sheet_weights:
        accuracy: 66.51
        class_iou: [55.01, 19.27, 36.7, 52.09, 63.25, 0.04]
        parts: [595, 504, 528, 556, 1334]
  synthcity:
    source: Ceccarelli 2020, Tables 5.15 and 5.16
    note: >-
      She kept the strength fixed and counted parts in all nine areas; here each strength is found for parts of
      one mean size.
    classes: [building, car, natural_ground, ground, pole_like, road, street_furniture, tree, pavement]
    figures:
      spg_shape:
        accuracy: 89.04
        class_iou: [97.75, 66.37, 0.2, 6.76, 42.52, 41.53, 29.59, 98.34, 0.04]
        parts: [656, 840, 770, 832, 1064, 886, 501, 472, 557]
      spg_shape_rs:
        accuracy: 85.28
        class_iou: [96.36, 56.16, 44.38, 12.2, 48.16, 46.56, 15.87, 96.69, 0]
        parts: [755, 991, 1017, 875, 1212, 1202, 493, 382, 780]
      spg_shape_interior:
        parts: [663, 838, 866, 859, 1220, 963, 481, 467, 674]
      spg_shape_exterior:
        parts: [627, 963, 783, 930, 1251, 1077, 496, 512, 742]
      spg_shape_r:
        parts: [671, 941, 996, 1001, 1237, 956, 507, 550, 740]
      spg_shape_s:
        parts: [686, 833, 853, 946, 497, 589, 789, 1121, 506]
      spg_shape_bis:
        accuracy: 85.84
        class_iou: [92.14, 42.47, 1.83, 11.39, 1.04, 0, 0, 66, 0]
        parts: [1575, 2176, 1735, 2001, 2661, 3053, 472, 684, 1220]
      spg_rs:
        parts: [426, 565, 676, 548, 693, 791, 348, 337, 536]
      spg_sheet_weights:
        accuracy: 80.71
        class_iou: [94.81, 38.17, 1.46, 3.9, 24.77, 41.52, 18.2, 94.8, 0]
        parts: [701, 981, 896, 912, 1172, 969, 499, 525, 639]
