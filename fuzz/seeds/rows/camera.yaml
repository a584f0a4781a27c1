height: 480
width: 640
distortion_model: plumb_bob
d: [-0.2, 0.05, 0.001, 0.0, 0.0]
k: [520.0, 0.0, 318.5, 0.0, 521.0, 241.0, 0.0, 0.0, 1.0]
binning_x: 2
binning_y: 2
roi:
  x_offset: 8
  y_offset: 6
  height: 240
  width: 320
  do_rectify: false
---
