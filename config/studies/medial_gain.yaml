question: Do medial radii and separation angles help PointNet++?
experiments: [rgb, mat_rs]
baseline: rgb
