title: A line search has a floor
about: >
  A line search spares you the choice of a step size. It tries a long step, and halves it until the
  objective falls enough. That takes far fewer steps than a safe fixed size does, though each of
  them costs several values of the objective.


  But it decides by comparing those values, and near a minimum they differ by only the *square* of
  the error. With 16 digits, all points within about $10^{-8}$ rad look equally low, so the search
  stalls there. Plain descent never looks at the objective, and goes on to the last digit. So does
  `conjugate_gradient`, whose search compares slopes.

data: {name: spectrum, eigenvalues: [4, 3, 2, 1]}
solvers:    # tol: 0 keeps each one going, so that its floor shows
  - {name: gradient_descent, tol: 0, max_steps: 300}
  - {name: line_search, tol: 0, max_steps: 300}
  - {name: conjugate_gradient, tol: 0, max_steps: 300}
show:
  - {name: convergence, theory: false, log_x: false, title: The angle stalls}
  - {name: convergence, measure: excess, log_x: false, title: The objective has no digits left}
  - {name: race, against: evaluations, title: What the steps cost}

expect:
  checks:
    - {table: race, where: {solver: line_search}, column: step, below: 25}
    - {table: race, where: {solver: gradient_descent}, column: step, above: 75}
    - {table: summary, where: {solver: line_search}, column: angle_error_rad, above: 1e-12, below: 1e-7}
    - {table: summary, where: {solver: [gradient_descent, conjugate_gradient]}, column: angle_error_rad, below: 1e-13}

questions:
  - text: >-
      The curves of the second figure fall twice as steeply as those of the first. Why? Where would
      the floor be in single precision, with 7 digits?
    answer: >-
      At a minimum the slope is zero, so an error $\theta$ raises the objective by about $\theta^2$,
      and on a log scale a square is twice as steep. With 7 digits the floor would be near
      $\sqrt{10^{-7}}$, which is 3e-4 rad.
  - text: >-
      The line search takes a fifth of descent's steps to reach the finish line. Is it five times
      cheaper?
    answer: >-
      No. Counting every value and gradient, it needs 111 evaluations and descent needs 84. Descent
      was given a good step size, though. The line search earns its cost when you do not know one.
  - text: >-
      What if the first trial step is absurdly long? Run
      `pca-lab run line_search --set line_search.step_size=1e6`.
    answer: >-
      It still finds PC1, and stalls at the same floor. Each halving costs one more value of the
      objective, so it needs 279 evaluations in place of 111.
