title: The most variance is the least error
about: >
  Turn a line through the mean, and project the points on it. By Pythagoras, the variance along the
  line and the squared distance from it add up to the same total at every angle. So the line that
  keeps the most is the line that loses the least, and it is PC1.


  The variance along $w$ is the Rayleigh quotient $w^\top S w / w^\top w$. Its slope is zero at just
  two angles, and at both of them $Sw = \lambda w$. That is how an optimisation problem becomes an
  eigenproblem.

data: {points: [[1, 2], [2, 1], [3, 4], [4, 2], [5, 5], [6, 3], [7, 6], [8, 5]]}
solvers: [closed_form, svd]
show: [directions, cloud]

expect:
  agree_within_rad: 1e-10
  checks:
    # S is [[42, 23], [23, 22]] / 7, so the trace is 64/7 and tan 2θ = 46/20.
    - {table: directions, column: total, near: 9.142857143, within: 1e-9}
    - {table: directions_stationary, where: {component: 1}, column: angle_deg, near: 33.251, within: 1e-3}
    - {table: summary, column: angle_deg, near: 33.251, within: 1e-3}
    - {table: directions_stationary, column: residual, below: 1e-10}
    - {table: directions, column: residual, above: 0.01}    # no whole degree is an eigenvector

questions:
  - text: >-
      Why are the peak and the trough exactly a right angle apart?
    answer: >-
      With two variables, the variances along any two perpendicular lines add up to the trace of
      $S$. So where one is largest, the other is smallest. Here the peak is at 33.25° and the trough
      at 123.25°.
  - text: >-
      A solver stops wherever the slope is zero. What can go wrong, and from which starts?
    answer: >-
      The slope is zero in the trough too. A solver that climbs stays there only if it starts
      exactly on PC2, since any tilt grows. A solver that just seeks a zero slope, as Newton's
      method does, goes to the trough from every start near it.
  - text: >-
      What do the curves look like for a perfectly round cloud? Guess, then run `pca-lab run duality
      --set "data={points: [[1, 0], [-1, 0], [0, 1], [0, -1]]}" --set "expect={}"`.
    answer: >-
      They are level. $S$ is 2/3 times the identity, so every line keeps 2/3 and loses 2/3. Every
      direction is an eigenvector, and none has a better claim to be PC1 than another.
