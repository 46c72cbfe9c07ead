title: The constraint, three ways
about: >
  PC1 makes $w^\top S w$ greatest *subject to* $w^\top w = 1$. Without that constraint, $w$ would
  grow for ever. There are three ways to impose it.


  **Normalising** takes a free step, and then goes back to the unit circle. A **penalty** adds
  $\mu(w^\top w - 1)^2$ to the objective, and lets the length settle where the two terms balance. A
  **Lagrange multiplier** $\lambda$ is one more unknown, and Newton's method solves $Sw = \lambda w$
  and $w^\top w = 1$ together.


  All three find the same direction. The penalty never quite meets the constraint. A larger $\mu$
  meets it better, but makes the valley narrower, and so the descent slower.

# The eigenvalues are 4 and 1, and PC1 lies along (1, 1).
data: {points: [[2, 2], [-2, -2], [1, -1], [-1, 1]]}
ddof: 0
start: [1.5, 0.3]
cases:
  three ways:
    solvers:
      - {name: gradient_ascent, label: normalising}
      - {name: gradient_descent, label: penalty, objective: penalty, mu: 2, step_size: 0.03}
      - {name: lagrange_newton, label: multiplier}
  every μ:
    solvers: [{name: gradient_descent, label: penalty, objective: penalty}]
    sweep: {mu: [0.5, 1, 2, 5, 10, 20, 50, 100]}
show:
  - {name: surface, cases: [three ways], title: Three paths to one line}
  - {name: convergence, cases: [three ways]}
  - {name: sweep, cases: [every μ], measure: length, title: A larger penalty meets the constraint better}
  - {name: sweep, cases: [every μ], measure: steps, title: A larger penalty takes more steps}

expect:
  agree_within_rad: 1e-6
  checks:
    - {table: summary, where: {solver: [normalising, multiplier]}, column: length, near: 1, within: 1e-6}
    - {table: summary, where: {solver: multiplier}, column: steps, below: 8}
    # The penalty's squared length is 1 + λ₁/2μ.
    - {table: summary, where: {case: three ways, solver: penalty}, column: length, near: 1.414214, within: 1e-6}
    - {table: summary, where: {case: every μ, mu: 100}, column: length, near: 1.009950, within: 1e-6}
    - {table: summary, where: {case: every μ, mu: 1}, column: steps, below: 100}
    - {table: summary, where: {case: every μ, mu: 100}, column: steps, above: 2000}

questions:
  - text: >-
      Set the gradient of $-w^\top S w + \mu(w^\top w - 1)^2$ to zero. What plays the part of the
      multiplier? Check it with the length at $\mu = 2$.
    answer: >-
      The gradient is zero where $Sw = 2\mu(w^\top w - 1)\,w$, so $2\mu(w^\top w - 1)$ is the
      multiplier, and it is an eigenvalue. At $\mu = 2$ the length is 1.414, which gives 2 × 2 × (2
      − 1) = 4. That is $\lambda_1$.
  - text: >-
      Why do the steps grow in proportion to $\mu$?
    answer: >-
      The curvature along $w$ is $8\mu + 4\lambda_1$, and the step must shrink to suit it. The
      curvature that turns $w$ stays at $2(\lambda_1 - \lambda_2)$. So the condition number grows
      with $\mu$. In PCA you need not pay this price, since the direction is exact for any $\mu$.
  - text: >-
      The multiplier takes the fewest steps. What is the catch? Start nearer to PC2, with
      `pca-lab run constraint --set "start=[1.2, -0.8]" --set "expect={}"`.
    answer: >-
      It ends on PC2, while the other two still find PC1. Every eigenvector meets the Lagrange
      conditions, and they do not say which has the greatest variance. Each of its steps also solves
      a linear system, which is costly with many variables.
