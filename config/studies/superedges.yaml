question: Does the medial axis make better superedges? (Ceccarelli, §5.3)
experiments: [spg, spg_edges_mean, spg_edges_mean_alone, spg_edges_range, spg_edges_range_alone]
baseline: spg
published:
  3dom:
    source: Ceccarelli 2020, Tables 5.17 and 5.18
    note: The baseline is that of Table 5.17. Run again for Table 5.18, it had an accuracy of 72.6 and an mIoU of 33.0.
    classes: [ground, grass, shrub, tree, facade, roof]
    figures:
      spg: {accuracy: 74.36, class_iou: [47.48, 2.68, 28.89, 66.78, 79.01, 51.74]}
      spg_edges_mean: {accuracy: 70.12, class_iou: [35.70, 20.97, 60.32, 69.54, 43.78, 10.23]}
      spg_edges_mean_alone: {accuracy: 74.04, class_iou: [29.40, 15.62, 22.53, 70.86, 27.53, 62.69]}
      spg_edges_range: {accuracy: 73.64, class_iou: [53.63, 0, 18.99, 47.52, 72.18, 28.69]}
      spg_edges_range_alone: {accuracy: 72.77, class_iou: [23.87, 0.08, 37.53, 62.47, 33.28, 0]}
