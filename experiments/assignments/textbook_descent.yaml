title: PCA by gradient descent
about: >
  The first principal component is the direction $(a, b)$ along which the points vary most, so it
  is where the error $E(a, b) = 1 / \sigma^2(a, b)$ is least. Write that error, estimate its slopes
  by forward differences, and walk downhill. Your functions work on six fixed points. The answers
  are about your own cloud.

ddof: 0                      # the textbook divides by n

data:
  n: 40
  eigenvalues: [1, 0.3]
  scale: [0.5, 3]

tasks:
  error: {from: textbook_descent.py, points: 25, given: [POINTS]}
  gradient: {from: textbook_descent.py, points: 25}
  descend: {from: textbook_descent.py, points: 25, forbid: [eig, eigh, svd]}

solvers: [numerical_gd, power]

answers:
  angle_deg: {points: 5}
  eigenvalues: {points: 5}

questions:
  - {text: "Why does $E(a, b)$ stay the same when you double both $a$ and $b$?", points: 5}
  - text: >
      Run `descend(-2, 2, 0.1, 1e-5)` for 10,000 steps. Then multiply `POINTS` by 100 and run it
      again. Where does each run end, and why do they differ?
    points: 10
