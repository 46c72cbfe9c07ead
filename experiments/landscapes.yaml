title: One answer, six landscapes
about: |
  PC1 is the bottom of more than one valley. Here the same gradient descent sets out from the same
  point on six objectives, and ends on the same line each time.

  Three depend only on the variance along $w$, which is $\sigma^2 = w^\top S w / w^\top w$. They
  ignore the length of $w$, so their valley is a whole line, and their contours are rays.

  - `inverse_variance` is $1/\sigma^2$.
  - `negative_variance` is $-\sigma^2$.
  - `log_variance` is $-\ln \sigma^2$.

  The other three care about the length, and have just two lowest points.

  - `reconstruction` is the mean of $\|x - ww^\top x\|^2$ over the centred rows $x$.
  - `low_rank` is $\frac{1}{4}\|S - ww^\top\|^2$, summed over the entries.
  - `penalty` is $-w^\top S w + \mu(w^\top w - 1)^2$.

  The choice of objective does not change the answer. It changes the path, the step size that is
  safe, and the length at the end.

# The eigenvalues are 4 and 1, and PC1 lies along (1, 1).
data: {points: [[2, 2], [-2, -2], [1, -1], [-1, 1]]}
ddof: 0
start: [1.2, -0.6]
solvers:
  - {name: gradient_descent, label: inverse_variance, objective: inverse_variance, step_size: 0.5}
  - {name: gradient_descent, label: negative_variance, objective: negative_variance, step_size: 0.1}
  - {name: gradient_descent, label: log_variance, objective: log_variance, step_size: 0.25}
  - {name: gradient_descent, label: reconstruction, objective: reconstruction, step_size: 0.03}
  - {name: gradient_descent, label: low_rank, objective: low_rank, step_size: 0.07}
  - {name: gradient_descent, label: penalty, objective: penalty, mu: 2, step_size: 0.02}
show:
  - {name: surface, title: Six objectives and a descent on each}
  - convergence

expect:
  agree_within_rad: 1e-6
  checks:
    - {table: summary, column: angle_deg, near: 45, within: 1e-5}
    - {table: summary, where: {solver: reconstruction}, column: length, near: 1, within: 1e-6}
    - {table: summary, where: {solver: low_rank}, column: length, near: 2, within: 1e-6}
    - {table: summary, where: {solver: penalty}, column: length, near: 1.414214, within: 1e-6}
    # Where the length is free, it only grows from the start's.
    - {table: summary, where: {solver: [inverse_variance, negative_variance, log_variance]}, column: length, above: 1.342}

questions:
  - text: >-
      The eigenvalues are 4 and 1. Read the length at the end of each path in the last three plots.
      Which of them tells you the eigenvalue directly?
    answer: >-
      `reconstruction` ends at length 1, since only then is $ww^\top$ a projection. `low_rank` ends
      at 2, and its squared length is $\lambda_1$ itself. `penalty` ends at 1.414, which is
      $\sqrt{1 + \lambda_1/(2\mu)}$ for $\mu = 2$.
  - text: >-
      Across the valley, the curvature of `reconstruction` is $2(\lambda_1 - \lambda_2)$, and along
      $w$ it is $8\lambda_1$. Predict its rate with the step of 0.03, and the largest step that is
      stable.
    answer: >-
      A step $\alpha$ multiplies the error by $1 - \alpha h$, where $h$ is the curvature. The angle
      sees $h = 6$, so its rate is 1 − 0.03 × 6 = 0.82. The length sees $h = 32$, and needs
      $\alpha h < 2$, so the step must stay below 0.0625.
  - text: >-
      Which of the six descents would not notice a change of units? Decide, then run
      `pca-lab run landscapes --set data.multiply=10 --set "expect={}"`.
    answer: >-
      Only `log_variance` takes the same path, because a factor on the variance merely adds a
      constant to its logarithm. `inverse_variance` becomes a hundred times flatter, and crawls. The
      others become steeper, so their old steps are too long: the three that care about the length
      blow up, and `negative_variance` throws $w$ outwards until it is long enough to be stable.
