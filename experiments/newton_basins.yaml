title: Newton's method goes to any flat place
about: >
  Newton's method fits a quadratic to the objective, and jumps to where that is flat. Near the
  answer it is very fast: here each step triples the number of correct digits. But the objective is
  flat at *every* eigenvector, and the pure method cannot tell a minimum from a saddle or a maximum.
  The starts that lead to one eigenvector are its *basin*, and PC1's basin is only a part of the
  whole.


  The safeguarded method raises the curvatures until all are positive, so it always heads downhill,
  and it shortens a step that does not lower the objective. It keeps the speed, and finds PC1 from
  all of these starts.

data: {points: [[2, 0], [-2, 0], [0, 1], [0, -1]]}    # PC1 is at 0°, and PC2 at 90°
solvers:
  - {name: newton, label: pure, objective: negative_variance, safeguard: false}
  - {name: newton, label: safeguarded, objective: negative_variance}
cases:
  one start:
    start: {angle_deg: 25}
    solvers:
      - {name: newton, label: pure, objective: negative_variance, safeguard: false}
      - {name: gradient_descent, objective: negative_variance}
  two variables:
    sweep: {start.angle_deg: {from: 0.5, to: 179.5, count: 180}}
  three variables:
    data: {name: spectrum, eigenvalues: [4, 3, 1]}
    repeats: {count: 400, vary: start}
show:
  - {name: convergence, cases: [one start], log_x: false, title: From a start 25° off PC1}
  - {name: basins, cases: [two variables], title: The basins of two variables}
  - {name: basins, cases: [three variables], title: The basins of three variables}

expect:
  checks:
    - {table: summary, where: {case: one start, solver: pure}, column: steps, below: 5}
    - {table: summary, where: {solver: safeguarded}, column: verdict, equals: agrees}
    - {table: basins_shares, where: {solver: pure, component: [1, 2]}, column: share, near: 0.5, within: 0.01}
    - {table: basins_2_shares, where: {solver: pure, component: 1}, column: share, below: 0.3}
    - {table: basins_2_shares, where: {solver: pure, component: [2, 3]}, column: share, above: 0.25}

questions:
  - text: >-
      With two variables, the variance at an angle $\theta$ from PC1 is
      $\lambda_1 \cos^2\theta + \lambda_2 \sin^2\theta$. Why do the basins meet at 45°, whatever the
      eigenvalues?
    answer: >-
      Its second derivative is $-2(\lambda_1 - \lambda_2)\cos(2\theta)$, which changes sign at 45°.
      Past that, the fitted parabola opens the other way, and its flat point lies towards PC2.
  - text: >-
      The pure method converges from every start in the figures. How could you tell, without an SVD,
      that it has found the wrong component?
    answer: >-
      Look at the curvatures where it stopped. At PC1 the objective curves upwards in every
      direction across $w$. At any other eigenvector it curves downwards towards PC1. A small
      gradient or residual tells you nothing, because every eigenvector has one.
  - text: >-
      Do the basins belong to the problem, or to the objective? Run
      `pca-lab run newton_basins --set objective=inverse_variance --set "expect={}"`.
    answer: >-
      They belong to the objective. The eigenvectors are the same, but the curvature changes sign in
      other places. With two variables, PC1's basin grows from 50% of the starts to 87%. With three
      it grows from 19% to 41%, so the safeguard is still needed.
