title: Adam minds the axes, and descent does not
about: >
  Adam divides each coordinate's step by the recent size of that coordinate's gradient. So a
  coordinate in which the objective is flat gets a longer step, and a steep one gets a shorter. That
  suits a valley that runs along an axis. Turn the cloud and the start together, so that the problem
  is the same, and each coordinate becomes a mixture of steep and flat. Gradient descent takes
  exactly the same steps, turned. Adam loses its lead.


  The same division has a second effect. Near the minimum the gradients fade, so Adam's steps grow
  until they are unstable. Left running with a fixed step size, it finds the answer, leaves it
  again in a sudden burst, and never settles after that.

data: {points: [[5, 0], [-5, 0], [0, 4.9], [0, -4.9]]}
ddof: 0
start: [4, 0.5]
solvers:
  - {name: gradient_descent, objective: low_rank, step_size: 0.04}
  - {name: adam, objective: low_rank, step_size: 0.03}
cases:
  on the axes:
  turned by 37°: {data.points: [[4, 3], [-4, -3], [-2.94, 3.92], [2.94, -3.92]], start: [2.9, 2.8]}
  left running:
    # A shorter memory than the usual 0.999 brings the burst sooner.
    solvers: [{name: adam, objective: negative_variance, step_size: 0.01, beta2: 0.99, tol: 0, max_steps: 3000}]
show:
  - {name: convergence, cases: [on the axes, turned by 37°], log_x: false, theory: false, title: One problem in two sets of axes}
  - {name: convergence, cases: [left running], title: Adam when nothing stops it}

expect:
  checks:
    - {table: summary, where: {solver: gradient_descent}, column: steps_to_agree, near: 472, within: 1}
    - {table: summary, where: {case: on the axes, solver: adam}, column: steps_to_agree, below: 250}
    - {table: summary, where: {case: turned by 37°, solver: adam}, column: steps_to_agree, above: 600}
    - {table: trajectories, where: {case: left running, step: 1000}, column: angle_error_rad, below: 1e-12}
    - {table: trajectories, where: {case: left running, step: 3000}, column: angle_error_rad, above: 1e-9}

questions:
  - text: >-
      Why does turning the problem make no difference to gradient descent?
    answer: >-
      Turning the data turns the gradient with it, and descent multiplies the whole gradient by one
      number. So every iterate is the old one, turned. Adam squares and divides coordinate by
      coordinate, and that does not commute with a rotation.
  - text: >-
      Is Adam always the faster on the axes? Run
      `pca-lab run adam --set adam.step_size=0.01 --set "expect={}"`.
    answer: >-
      No. With this step it needs 571 steps to stay within 1e-5 rad, against 472 for descent, and
      1,762 on the turned cloud. Adam still has a step size to tune. What stays true is that its
      path depends on the axes.
  - text: >-
      In training a network, what usually keeps such bursts away?
    answer: >-
      The step size is lowered as training goes on, and the noise of the mini-batches keeps the
      gradients from fading to nothing. A larger $\varepsilon$ in the divisor also caps the step,
      which is how the lab's `adam` stays stable when you give it no step size.
