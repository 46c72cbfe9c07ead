title: Write three optimisers
about: >
  The first principal component minimises $f(w) = -w^T S w / w^T w$. Plain gradient descent finds
  it slowly when the two largest eigenvalues are close. Write the gradient, then a descent that
  chooses its own step, and then one that remembers its last move.

ddof: 1

data:
  n: 100
  eigenvalues: [1, 0.9, 0.5, 0.2]
  scale: [0.5, 5]

tasks:
  gradient: {from: write_optimisers.py, points: 20, given: [objective]}
  armijo_descent: {from: write_optimisers.py, points: 30, forbid: [eig, eigh, svd, minimize]}
  heavy_ball: {from: write_optimisers.py, points: 20, forbid: [eig, eigh, svd, minimize]}

solvers: [power, gradient_ascent, momentum]

answers:
  component: {points: 5}
  steps: {points: 5}

questions:
  - {text: "Why does the line search need no learning rate that suits the data's units?", points: 10}
  - text: >
      Run your heavy ball on your own data with $\beta$ = 0, 0.5 and 0.95, and plot the angle to
      the first component. Which is fastest, and why does the largest $\beta$ swing?
    points: 10
