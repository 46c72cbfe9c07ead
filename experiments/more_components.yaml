title: The later components, by deflation
about: >
  A solver for the first component is a solver for all of them. Take away the variance along the
  directions found so far, and the top component of what is left is the next one. The directions
  come out at right angles, their scores are uncorrelated, and the pieces λvvᵀ add up to S again.

data: usarrests
scale: true
k: 4
solvers: [power, svd]
show: [deflation, orthogonality]

expect:
  agree_within_rad: 1e-5
  checks:
    # What is left after one component has the second eigenvalue on top.
    - {table: deflation, where: {components: 1}, column: top_eigenvalue_left, near: 0.989765, within: 1e-6}
    - {table: deflation, where: {components: 2}, column: eigenvalue, near: 0.989765, within: 1e-6}
    - {table: deflation, where: {components: 4}, column: relative_error, below: 1e-7}
    - {table: orthogonality, where: {diagonal: false}, column: dot_product, near: 0, within: 1e-14}
    - {table: orthogonality, where: {diagonal: false}, column: covariance, near: 0, within: 1e-7}

questions:
  - Why does the last component take no steps at all?
  - Use the eigenvalues to predict which component power finds most slowly.
  - Stop early with --set tol=0.2. Which of the two matrices stays diagonal, and why?
