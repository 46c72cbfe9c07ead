title: Too slow, right, oscillating and divergent
about: >
  Near the answer, a step of `tangent_ascent` multiplies the error by
  $1 - 2\eta(\lambda_1 - \lambda_2)$, where $\eta$ is the step size. A small $\eta$ creeps. A larger
  one overshoots and swings back, and past $\eta = 1/(\lambda_1 - \lambda_2)$ the swings never die
  down. Here the eigenvalues are 2 and 1. The sweep sets the predicted boundary beside the measured
  runs.


  A step size has units, too. The textbook's recipe fixes one, and it works on the textbook's data.
  On the same points multiplied by ten it runs out of steps far from the answer, while a step that
  follows the variance does not notice the change.

data: {name: spectrum, eigenvalues: [2, 1]}
start: [1, 0]
cases:
  four step sizes:
    solvers:
      - {name: tangent_ascent, label: too slow, step_size: 0.02, expect: {status: converged}}
      - {name: tangent_ascent, label: right, step_size: 0.4, expect: {status: converged}}
      - {name: tangent_ascent, label: oscillating, step_size: 0.93, expect: {status: converged}}
      - {name: tangent_ascent, label: divergent, step_size: 1.2, expect: {status: diverged}}
  every step size:
    solvers: [tangent_ascent]
    sweep: {step_size: [0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.48, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 1.02, 1.1, 1.2, 1.3]}
  the textbook's data: &textbook
    data: noisy_line
    ddof: 0
    start: [-2, 2]
    solvers:
      - {name: numerical_gd, label: unit-free step}
      - {name: numerical_gd, label: textbook, step_size: 0.1, h: 1e-5, difference: forward, max_steps: 10000, tol: 0}
  the same data × 10:
    <<: *textbook
    data: {name: noisy_line, multiply: 10}
show:
  - {name: overshoot, cases: [four step sizes]}
  - {name: sweep, cases: [every step size], title: Steps against the step size}
  - name: convergence
    title: A fixed step in other units
    cases: [the textbook's data, the same data × 10]
    theory: false

expect:
  checks:
    - {table: summary, where: {solver: too slow}, column: steps, above: 300}
    - {table: summary, where: {solver: right}, column: steps, below: 20}
    - {table: overshoot_crossings, where: {solver: [too slow, right]}, column: crossings, equals: 0}
    - {table: overshoot_crossings, where: {solver: [oscillating, divergent]}, column: crossings, above: 20}
    # Theory's boundary parts the runs that converge from those that do not.
    - {table: sweep_boundaries, column: boundary, near: 1, within: 1e-9}
    - {table: summary, where: {case: every step size, status: converged}, column: predicted_rate, below: 1}
    - {table: summary, where: {case: every step size, step_size: [1.02, 1.1, 1.2, 1.3]}, column: status, equals: diverged}
    - {table: summary, where: {case: every step size, status: diverged}, column: predicted_rate, above: 1}
    - {table: summary, where: {solver: unit-free step}, column: verdict, equals: agrees}
    - {table: summary, where: {case: the textbook's data, solver: textbook}, column: verdict, equals: agrees}
    - {table: summary, where: {case: the same data × 10, solver: textbook}, column: angle_error_rad, above: 0.3}

questions:
  - text: >-
      Which $\eta$ makes the factor zero? Why can no $\eta$ do that with three different
      eigenvalues?
    answer: >-
      It is $\eta = 1/(2(\lambda_1 - \lambda_2))$, which is 0.5 here. With three eigenvalues, the
      error towards PC3 has a factor of its own, $1 - 2\eta(\lambda_1 - \lambda_3)$. One $\eta$
      cannot make both zero, and the best compromise makes them equal and opposite.
  - text: >-
      The divergent run never flies off to infinity. What holds it back?
    answer: >-
      The iterate is put back on the unit circle after each step, so only its angle can go wrong.
      The factor above holds only near the answer. Further out the slope grows more slowly than the
      error, so the run settles into a swing of 16.8° to either side.
  - text: >-
      By what factor must the textbook's step grow to make up for data multiplied by ten? Run
      `pca-lab run step_size --set textbook.step_size=10 --set "expect={}"`, and look at the last
      figure.
    answer: >-
      It must grow a hundredfold, because the gradient of 1/variance has shrunk a hundredfold. With
      a step of 10, the run on the larger data follows the path that a step of 0.1 took on the
      original.
