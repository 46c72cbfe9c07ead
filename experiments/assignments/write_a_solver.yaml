title: Write a PCA solver
about: >
  The first principal component is the direction of greatest variance. Find it twice: with a
  library routine, and by climbing the variance step by step. Then remove it, to reach the next.

ddof: 1                      # the covariance divides by n − 1

data:
  n: 60
  eigenvalues: [1, 0.8]      # the same ratio for everyone, so the difficulty is equal
  scale: [0.5, 20]           # each cloud is rotated, moved, and multiplied by a number in this range

tasks:                       # the functions to write, with their points
  covariance: 20
  leading_eigenvector: 15
  variance_gradient: 15
  iterate: 35
  deflate: 15

solvers: [power, gradient_ascent]

answers:                     # what answers.yaml asks about the student's own data
  angle_deg: {points: 8}
  eigenvalues: {points: 6}
  steps: {points: 3}
  predicted_rate: {points: 3}

questions:
  - Why must the data be centred first? Say what the first component finds if it is not.
  - How does your iteration choose its step, and what happens to that step if metres become millimetres?
  - Your solver and a classmate's return opposite vectors for the same matrix. Who is right?
