title: The eigensolvers, on the digits
about: >
  Steps are a poor measure of work, since one step may cost a fraction of a pass over the data or
  more than a hundred passes. So this race counts products of S with a vector. The top two
  eigenvalues of the digits are close, which rewards the methods that remember their past steps.
  The direct solvers factorise a matrix and have no products to count, and the closed form does
  not apply to more than two variables.

data: digits
solvers:
  - lanczos
  - lobpcg
  - momentum
  - power
  - gradient_ascent
  - tangent_ascent
  - rayleigh_quotient
  - autograd_gd
  - numerical_gd
  - vr_pca
  - oja
  - randomized_svd
  - autoencoder
  - closed_form
  - eigh
  - svd
  - auto
show:
  - race
  - name: convergence
    title: Power iteration and its relatives
    solvers: [lanczos, lobpcg, momentum, power, gradient_ascent, tangent_ascent, rayleigh_quotient]
    against: products
    theory: false
  - name: convergence
    title: Descents, stochastic methods and block methods
    solvers: [autograd_gd, numerical_gd, vr_pca, oja, randomized_svd, autoencoder]
    against: products
    theory: false

expect:
  verdict: agrees
  checks:
    - {table: race, where: {place: 1}, column: solver, equals: lanczos}
    - {table: race, where: {solver: [lanczos, lobpcg, momentum]}, column: products, below: 60}
    - {table: race, where: {solver: [power, gradient_ascent]}, column: products, above: 100}
    - {table: race, where: {solver: autograd_gd}, column: products, below: 2000}
    - {table: race, where: {solver: numerical_gd}, column: products, above: 20000}
    - {table: race, where: {solver: oja}, column: finished, equals: false}

questions:
  - text: >-
      `numerical_gd` and `autograd_gd` take the same path. Explain the ratio of their costs.
    answer: >-
      Central differences need two values of the objective for each of the 64 variables, so a
      gradient costs 128 products. Autograd gets the whole gradient from two. Each also spends one
      on choosing its step, so the ratio is 129 / 3 = 43.
  - text: >-
      `rayleigh_quotient` needs few steps. Where do its products go?
    answer: >-
      They go on factorising 64 × 64 matrices: to solve a linear system at each of its last steps,
      and before that to test whether it is near enough to PC1. A factorisation is counted as 64 / 3
      products, about 21.
  - text: >-
      Who would win if staying within a tenth of a radian were enough? Guess from the curves, then
      run `pca-lab run solver_race --set "show=[{name: race, within_rad: 0.1}]" --set "expect={}"`.
    answer: >-
      `lanczos` and `lobpcg` still lead, but `power` now needs under three times their products,
      where it needed about ten times those of `lanczos`. `oja`, which did not finish before, is in
      the middle of the field. A fast rate pays most when you want many digits.
