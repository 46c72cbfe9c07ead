title: Compare convergence
about: >
  When the two largest eigenvalues are close, simple iterations crawl. Predict how fast each
  built-in solver should be on your data, measure it, and enter a solver of your own in the race.

ddof: 1

data:
  n: 120
  eigenvalues: [1, 0.9, 0.6, 0.4, 0.25, 0.1]
  scale: [0.5, 20]

tasks:
  iterate: 40

solvers: [power, gradient_ascent, autograd_gd, momentum]

answers:
  component: {points: 15}
  eigenvalues: {points: 15}
  steps: {points: 18}
  predicted_rate: {points: 12, within: 0.005}

questions:
  - Rank the solvers by the steps they need. Does the ranking follow their predicted rates?
  - From the rate of power iteration, estimate its steps to 1e-5 rad, and explain any gap to the count.
  - Why can no step size make gradient ascent faster than power iteration?
  - Which built-in solver does yours resemble most? Use the measured rates as evidence.
