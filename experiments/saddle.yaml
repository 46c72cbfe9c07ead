title: Escaping the saddle
about: >
  With three variables, the directions form a sphere. The objective is lowest at PC1 and highest at
  PC3, and PC2 is a saddle between them: uphill one way, and downhill the other. The start here has
  almost no part along PC1. So each solver slides down to the saddle, where the gradient nearly
  vanishes, and seems to have finished. The variance sits on a plateau.


  Yet the tiny part along PC1 grows by a fixed factor at every step, and in the end it takes over.
  From $\varepsilon$ rad off the saddle, power iteration needs
  $\ln(1/\varepsilon)/\ln(\lambda_1/\lambda_2)$ steps to get halfway. A start ten times closer costs
  only a few steps more.

data: {name: spectrum, eigenvalues: [4, 3, 1]}
solvers: [power, gradient_descent]
cases:
  past the saddle:
    # Six points on the axes, so that the start's entries are its parts along PC1, PC2 and PC3.
    data: {points: [[4, 0, 0], [-4, 0, 0], [0, 3.5, 0], [0, -3.5, 0], [0, 0, 2], [0, 0, -2]]}
    start: [1e-6, 0.3, 1]
  ever closer:
    start: {component: 2, off_rad: 0.1}
    sweep: {start.off_rad: {from: 1e-8, to: 0.1, count: 8, log: true}}
show:
  - {name: surface, cases: [past the saddle], title: Down to the saddle and round the corner}
  - {name: variance, cases: [past the saddle], title: The plateau}
  - {name: sweep, cases: [ever closer], measure: steps_to_agree, log_y: false, title: Steps against the distance from the saddle}

expect:
  verdict: agrees
  checks:
    - {table: trajectories, where: {case: past the saddle, step: [15, 30]}, column: variance, near: 4.9, within: 0.01}
    # Each factor of ten costs power ln 10 / ln(4/3) = 8 steps.
    - {table: summary, where: {solver: power, start.off_rad: 0.1}, column: steps_to_agree, near: 49, within: 1}
    - {table: summary, where: {solver: power, start.off_rad: 1e-4}, column: steps_to_agree, near: 73, within: 1}
    - {table: summary, where: {solver: power, start.off_rad: 1e-8}, column: steps_to_agree, near: 105, within: 1}

questions:
  - text: >-
      In the last figure the eigenvalues are 4, 3 and 1. How many more steps should `power` need for
      each factor of ten? Why is the line straight?
    answer: >-
      It needs $\ln 10 / \ln(4/3)$ more, which is 8. The part along PC1 grows by 4/3 at each step,
      so the steps go as the logarithm of the distance, and the horizontal axis is logarithmic too.
  - text: >-
      Theory's line counts every step at the rate that holds near PC1. That is exact for `power`.
      Why does descent escape sooner than its line says?
    answer: >-
      The curvature at the saddle is not that at the minimum. Near PC1, the part along PC2 shrinks
      by a factor of 8/7 at each step. Near the saddle, descent's step suits the lower variance
      there, and the part along PC1 grows by 7/6. So a factor of ten costs 15 steps, and not 17.
  - text: >-
      A solver stops when its residual is below `tol`. What could that do on the plateau? Run
      `pca-lab run saddle --set tol=1e-3 --set "expect={}"`.
    answer: >-
      Both solvers stop on the saddle and report that they have converged, but to PC2. The residual
      is small near every eigenvector. This is why the lab gives a verdict against the SVD as well
      as a status.
  - text: >-
      Why do saddles seldom trap a real run for long?
    answer: >-
      A random start in $d$ variables has a part of about $1/\sqrt{d}$ along PC1, which is nowhere
      near as small as here. Even a start exactly on the saddle is usually pushed off by rounding or
      by the noise of mini-batches, and from $10^{-16}$ the escape takes only twice as long as from
      $10^{-8}$.
