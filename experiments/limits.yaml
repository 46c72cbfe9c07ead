title: What PCA cannot see
about: >
  PCA finds straight directions of large variance, and the structure that you want may be neither
  straight nor large. No line tells one ring from the other, though the distance from the centre
  does so at once. The two long classes can be parted by a line, but they differ along the direction
  of least variance, so PC1 mixes them. Fisher's direction uses the labels, and finds it.


  Each limit has its remedy. For curved structure there is **kernel PCA**, which does PCA on
  nonlinear functions of the variables; an autoencoder with nonlinear layers is another. When you
  have labels or a response, use a **supervised method**: linear discriminant analysis, which is
  Fisher's, for classes, and partial least squares for a number. In scikit-learn they are
  `KernelPCA`, `LinearDiscriminantAnalysis` and `PLSRegression`.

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
  - text: >-
      Which third column, computed from $x$ and $y$, would let a flat cut separate the rings?
    answer: >-
      Add $x^2 + y^2$. It lifts the outer ring above the inner one, and a level plane passes between
      them. Kernel PCA works with many such columns at once, without ever computing them.
  - text: >-
      How far apart must the long classes be before PC1 turns to separate them? Their spread is 2.5
      along and 0.3 across. Work it out, then run
      `pca-lab run limits --set data.distance=6 --set "expect={}"`.
    answer: >-
      Two equal classes a distance $D$ apart add $D^2/4$ to the variance across. PC1 turns when
      $D^2/4 + 0.3^2$ passes $2.5^2$, which is at about $D = 5$. At 6, PC1 separates them perfectly.
  - text: >-
      What does this say about keeping only the top components before training a classifier?
    answer: >-
      It can throw away the very direction that the classifier needs, because PCA never sees the
      labels. Choose how many to keep by the classifier's error on rows that were held out, or use a
      supervised method.
