title: What PCA cannot see
about: >
  PCA finds straight directions of large variance, and the structure that you want may be neither
  straight nor large. No line tells one ring from the other, though the distance from the centre
  does so at once. The two long classes can be parted by a line, but they differ along the
  direction of least variance, so PC1 mixes them. Fisher's direction uses the labels, and finds it.

data: rings
cases:
  two rings:
  two long classes: {data: two_classes}
show:
  - {name: separation, cases: [two rings], title: No line separates the rings}
  - {name: separation, cases: [two long classes], title: PC1 mixes what Fisher's direction separates}

expect:
  checks:
    - {table: separation, where: {along: [PC1, Fisher's direction, best line]}, column: accuracy, below: 0.76}
    - {table: separation, where: {along: distance from the mean}, column: accuracy, above: 0.99}
    - {table: separation_2, where: {along: PC1}, column: accuracy, below: 0.6}
    - {table: separation_2, where: {along: Fisher's direction}, column: accuracy, above: 0.99}

questions:
  - Which third column, computed from x and y, would let a flat cut separate the rings?
  - How far apart must the long classes be before PC1 turns to separate them?
  - What does this say about keeping only the top components before training a classifier?
