path: ../x
val: [a, "b"]
names: &n [cat, 2, true, 1.5]
more: *n
kpt_shape: [17, 3]
text: |
  a
  b
