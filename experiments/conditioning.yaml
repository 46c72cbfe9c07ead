title: Forming S loses the small eigenvalues
about: >
  On paper, the eigenvalues of S and the SVD of the data are the same thing. In floating point
  they are not. S holds squares, so a direction whose spread is 1/κ of the largest has only 1/κ²
  of the variance, and drowns in the rounding of S long before it drowns in the data's. Here each
  component has a tenth of the spread of the one before. Watch where eigh runs out of digits.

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
  - With 16 digits to spend, at what κ does each route have none left?
  - Would a better eigensolver help, if it were given the same S?
  - Both routes get PC1 right. Name a use of PCA that depends on the smallest components.
