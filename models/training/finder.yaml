# An Ultralytics oriented-box model with one head at stride 16, for cards about 40 to 90 px long.
# ReLU, because ONNX Runtime fuses it into the convolution before it.
nc: 2 # face, back
activation: nn.ReLU()
reg_max: 8
backbone:
  - [-1, 1, Conv, [16, 3, 2]]
  - [-1, 1, Conv, [32, 3, 2]]
  - [-1, 1, Conv, [64, 3, 2]]
  - [-1, 1, C2f, [64, True]]
  - [-1, 1, Conv, [96, 3, 2]]
  - [-1, 1, C2f, [96, True]]
  - [-1, 1, Conv, [128, 3, 2]]
  - [-1, 1, C2f, [128, True]]
head:
  - [-1, 1, nn.Upsample, [None, 2, nearest]]
  - [[-1, 5], 1, Concat, [1]]
  - [-1, 1, C2f, [64, True]]
  - [[-1], 1, OBB, [nc, 1]]
