title: Forming S loses the small eigenvalues
about: >
  On paper, the eigenvalues of $S$ and the SVD of the data are the same thing. In floating point
  they are not. $S$ holds squares, so a direction whose spread is $1/\kappa$ of the largest has only
  $1/\kappa^2$ of the variance, and drowns in the rounding of $S$ long before it drowns in the
  data's. Here each component has a tenth of the spread of the one before. Watch where `eigh` runs
  out of digits.

data:
  name: spectrum
  eigenvalues: [1, 1e-2, 1e-4, 1e-6, 1e-8, 1e-10, 1e-12, 1e-14, 1e-16, 1e-18, 1e-20]
k: 11
solvers: [eigh, svd]
show: [eigenvalue_error]

expect:
  checks:
    - {table: eigenvalue_error, where: {component: 1}, column: relative_error, below: 1e-13}
    - {table: eigenvalue_error, where: {solver: eigh, component: 11}, column: relative_error, above: 0.5}
    - {table: eigenvalue_error, where: {solver: svd}, column: relative_error, below: 1e-5}
    - {table: summary, where: {solver: svd, component: 11}, column: variance, near: 1e-20, within: 1e-24}

questions:
  - text: >-
      With 16 digits to spend, at what $\kappa$ does each route have none left?
    answer: >-
      The route through $S$ loses two digits for each power of ten in $\kappa$, so it has none left
      near $\kappa = 10^8$. The SVD loses one, and would last until about $10^{16}$.
  - text: >-
      Would another eigensolver help, if it were given the same $S$? Run
      `pca-lab run conditioning --set "solvers=[eigh, lanczos, svd]"`.
    answer: >-
      No. `lanczos` fails at the same place as `eigh`. The digits were lost when the entries of $S$
      were rounded, before any eigensolver saw them.
  - text: >-
      Both routes get PC1 right. Name a use of PCA that depends on the smallest components.
    answer: >-
      Whitening divides by the square root of each eigenvalue, so the smallest matter most. So they
      do when you fit a plane to points, because the plane's normal is the last component.
