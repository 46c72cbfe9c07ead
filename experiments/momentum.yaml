title: Momentum takes the square root of the condition number
about: >
  In a narrow valley, the steep sides limit the step, and the flat floor sets the pace. The ratio of
  the two curvatures is the condition number $\kappa$. Gradient descent needs steps in proportion to
  $\kappa$. A heavy ball keeps a share $\beta$ of its last move, so it gathers speed along the
  floor, and with the right $\beta$ it needs steps in proportion to $\sqrt{\kappa}$.


  The objective here is `low_rank`, whose curvatures are $2\lambda_1$ and $\lambda_1 - \lambda_2$.
  Every run has the same step, one over the greater curvature. The rate is then $1 - 1/\kappa$ for
  descent, and $1 - 1/\sqrt{\kappa}$ for a ball with $\beta = (1 - 1/\sqrt{\kappa})^2$. At that
  $\beta$ the ball is on the point of swinging, and it takes about a fifth more steps than its rate
  alone suggests.

data: {name: spectrum, ratio: 0.98}    # λ₁ is 1 and λ₂ is the ratio, so κ = 2 / (1 − ratio)
start: {component: 2, off_rad: 0.8}    # about halfway between PC2 and PC1
solvers:
  - {name: gradient_descent, objective: low_rank, step_size: 0.5}
  - {name: heavy_ball, objective: low_rank, step_size: 0.5, beta: 0.81}
cases:
  κ = 100:
  κ = 400: {data.ratio: 0.995, beta: 0.9025}
  every β:
    solvers:
      - {name: heavy_ball, objective: low_rank, step_size: 0.5}
      - {name: nesterov, objective: low_rank, step_size: 0.5}
    sweep: {beta: [0, 0.2, 0.4, 0.6, 0.7, 0.76, 0.81, 0.85, 0.9, 0.94, 0.97]}
show:
  - {name: convergence, cases: [κ = 100, κ = 400], log_x: false, title: A valley and one four times narrower}
  - {name: sweep, cases: [every β], title: Steps against the momentum at κ = 100}

expect:
  verdict: agrees
  checks:
    - {table: summary, where: {case: κ = 100, solver: gradient_descent}, column: measured_rate, near: 0.99, within: 1e-4}
    - {table: summary, where: {case: κ = 400, solver: gradient_descent}, column: measured_rate, near: 0.9975, within: 3e-5}
    - {table: summary, where: {case: κ = 100, solver: heavy_ball}, column: measured_rate, near: 0.9, within: 0.005}
    - {table: summary, where: {case: κ = 400, solver: heavy_ball}, column: measured_rate, near: 0.95, within: 0.003}
    # Too little momentum is slow, and so is too much.
    - {table: summary, where: {case: every β, beta: [0.81, 0.85]}, column: steps, below: 260}
    - {table: summary, where: {case: every β, beta: [0, 0.6, 0.97]}, column: steps, above: 500}

questions:
  - text: >-
      When $\kappa$ grows fourfold, how many times more steps should each method need? Check with
      the first figure, or with the table of solvers.
    answer: >-
      Descent should need 4 times as many, and the ball 2 times. The runs give 3.7 and 1.9. Both are
      a little lower, because a run stops on its residual, and at a narrower gap the same residual
      allows a larger angle.
  - text: >-
      Why does too much momentum slow the ball down again? Run `pca-lab run momentum --set beta=0.97
      --set "show=[{name: convergence, solvers: [heavy_ball]}]" --set "expect={}"`, and look at the
      shape of its curve.
    answer: >-
      The ball now rolls through the minimum and swings back, and each dip in the curve is one
      crossing. The swings shrink by only $\sqrt{\beta}$ at each step, which is 0.985 here, in both
      valleys.
  - text: >-
      Choosing the best $\beta$ needed $\lambda_2$. What can you do when you do not know the
      eigenvalues?
    answer: >-
      You can take a fixed value such as 0.9, which is within a factor of two of the best here. You
      can estimate the rate from the run itself, as the solver `momentum` does. Or you can use
      `conjugate_gradient`, which works out its own $\beta$ at every step.
