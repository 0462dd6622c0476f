question: Which medial features help PointNet++? (Ceccarelli, §5.1)
experiments: [rgb, mat_rs, mat_r, mat_s, mat_rs_interior, mat_rs_no_colour, mat_c, mat_i, mat_sp, mat_bis]
baseline: rgb
published:
  3dom:
    source: Ceccarelli 2020, Tables 5.2, 5.6 and 5.9
    note: She gives only curves for the interior ball alone.
    classes: [ground, grass, shrub, tree, facade, roof]
    figures:
      rgb: {accuracy: 86, class_iou: [74.48, 34.49, 42.78, 86.38, 88.48, 59.94]}
      mat_rs: {accuracy: 91, class_iou: [83.98, 67.84, 66.52, 91.34, 89.18, 68.59]}
      mat_r: {accuracy: 90, class_iou: [82.76, 64.09, 58.88, 90.31, 89.19, 65.81]}
      mat_s: {accuracy: 88, class_iou: [79.11, 42.53, 53.20, 86.92, 87.72, 66.79]}
      mat_rs_no_colour: {accuracy: 69, class_iou: [57.73, 17.70, 10.84, 58.79, 59.73, 44.05]}
      mat_c: {accuracy: 69, class_iou: [59.12, 15.40, 22.50, 50.27, 60.43, 57.32]}
      mat_i: {accuracy: 72, class_iou: [75.80, 14.39, 22.47, 50.46, 61.91, 63.75]}
  synthcity:
    source: Ceccarelli 2020, Table 5.3
    classes: [building, car, natural_ground, ground, pole_like, road, street_furniture, tree, pavement]
    figures:
      rgb: {accuracy: 94, class_iou: [97.90, 71.58, 84.92, 45.49, 65.72, 96.41, 34.50, 88.18, 72.04]}
      mat_rs: {accuracy: 96, class_iou: [98.89, 78.71, 93.16, 56.82, 66.84, 97.99, 41.03, 95.58, 78.83]}
      mat_c: {accuracy: 86, class_iou: [90.64, 14.08, 50.53, 8.48, 0, 83.46, 0, 69.98, 65.03]}
      mat_i: {accuracy: 88, class_iou: [92.04, 24.27, 76.10, 15.13, 9.37, 88.31, 0.31, 74.22, 62.34]}
  shrec:
    source: Ceccarelli 2020, Table 5.12
    note: She also scored the undefined points as a class, which is left out here.
    classes: [building, car, ground, pole, vegetation]
    figures:
      rgb: {accuracy: 84, class_iou: [24.39, 13.68, 88.10, 0, 73.85]}
      mat_rs: {accuracy: 89, class_iou: [54.49, 22.22, 95.76, 0, 79.34]}
      mat_sp: {accuracy: 87, class_iou: [43.22, 28.05, 94.65, 0, 76.10]}
      mat_bis: {accuracy: 84, class_iou: [38.64, 22.25, 92.98, 0, 69.00]}
