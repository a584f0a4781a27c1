---
names:
  0: cat
  '1': dog
list:
  - ? a
    : {b: c}
