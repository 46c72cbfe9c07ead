title: The gap between eigenvalues sets the pace
about: >
  To find PC1, a solver must tell it from PC2, and only the gap $g = 1 - \lambda_2/\lambda_1$ sets
  them apart. Plain methods take steps in proportion to $1/g$. Momentum and Lanczos remember where
  they have been, and need only $1/\sqrt{g}$: half the slope on a log-log plot. Their measured
  slopes are a little shallower still. Momentum spends steps on tuning itself even when the gap is
  wide, and Lanczos beats its bound when the gap is narrow.


  With no gap at all, every direction in a plane is a right answer, and solvers agree on the
  variance but not on the direction. A start exactly on PC2 is on a saddle: the gradient is zero, so
  `power` reports convergence, on the wrong component, and `gradient_ascent`, told not to stop,
  never moves. A start just beside it escapes.

# Six points on the axes, so that S is diagonal and the start is exactly an eigenvector.
data: {points: [[3, 0, 0], [-3, 0, 0], [0, 2, 0], [0, -2, 0], [0, 0, 1], [0, 0, -1]]}
solvers: [power, gradient_ascent]
cases:
  a closing gap:
    data: {name: spectrum, n: 201, d: 200}
    sweep: {data.ratio: [0.8, 0.9, 0.95, 0.975, 0.9875, 0.99375]}
    solvers: [power, gradient_ascent, momentum, {name: lanczos, basis_size: 128}]
  a tie:
    data: {points: [[3, 0, 0], [-3, 0, 0], [0, 3, 0], [0, -3, 0], [0, 0, 1], [0, 0, -1]]}
    solvers: [power]
    repeats: 8
  on the saddle: {start: [0, 1, 0], gradient_ascent.tol: 0, gradient_ascent.max_steps: 70}
  beside the saddle: {start: [1e-7, 1, 0]}
show:
  - name: sweep
    title: Steps against the gap
    cases: [a closing gap]
    against: gap
    measure: steps_to_agree
  - {name: answers, cases: [a tie], title: Eight starts and eight right answers}
  - {name: variance, cases: [on the saddle, beside the saddle], title: Starting from PC2}

expect:
  checks:
    - {table: sweep_slopes, where: {solver: [power, gradient_ascent]}, column: slope, near: -1, within: 0.1}
    - {table: sweep_slopes, where: {solver: [momentum, lanczos]}, column: slope, near: -0.5, within: 0.15}
    - {table: sweep_slopes, where: {solver: [momentum, lanczos]}, column: predicted_slope, near: -0.5, within: 0.03}
    - {table: summary, where: {case: [a closing gap, a tie, beside the saddle]}, column: verdict, equals: agrees}
    - {table: summary, where: {case: a tie}, column: unique, equals: false}
    - {table: summary, where: {case: on the saddle}, column: verdict, equals: wrong_component}

questions:
  - text: >-
      If the gap shrinks a hundredfold, how many times more steps do `power` and `momentum` each
      need?
    answer: >-
      `power` needs about 100 times as many, since its steps go as $1/g$. `momentum` needs about 10
      times as many by theory, and the measured slope of about −0.4 gives nearer 7.
  - text: >-
      A tie is the smallest gap of all, so why do those runs finish quickly?
    answer: >-
      There is no need to tell PC1 from PC2 when any mixture of them is right. The solver has only
      to lose its part along PC3, and that part shrinks by $\lambda_3/\lambda_1 = 1/9$ at each step.
  - text: >-
      Why is a random start almost never caught on a saddle?
    answer: >-
      To be caught, the start's part along PC1 must be exactly zero, and a random direction has no
      chance of that. Any part that is not zero grows at every step, compared with the rest.
