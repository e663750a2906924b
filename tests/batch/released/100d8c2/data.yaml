train: images
val: images
names:
  0: "dog"
  1: "cat"
  2: "emu"
