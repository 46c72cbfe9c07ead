title: The later components, by deflation
about: >
  A solver for the first component is a solver for all of them. Take away the variance along the
  directions found so far, and the top component of what is left is the next one. The directions
  come out at right angles, their scores are uncorrelated, and the pieces $\lambda v v^\top$ add up
  to $S$ again.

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
  - text: >-
      Why does the last component take no steps at all?
    answer: >-
      In four dimensions, only one line is at right angles to three others. There is nothing left to
      search for.
  - text: >-
      Use the eigenvalues to predict which component `power` finds most slowly.
    answer: >-
      Each step multiplies the error by the next eigenvalue over this one. The eigenvalues are
      2.480, 0.990, 0.357 and 0.173, so the ratios are 0.40, 0.36 and 0.49. PC3 has the largest, and
      takes the most steps.
  - text: >-
      Stop early, with `pca-lab run more_components --set tol=0.2 --set "expect={}"`. Which of the
      two matrices stays diagonal, and why?
    answer: >-
      The dot products do, because each search is confined to the directions at right angles to
      those already found, whether those are right or not. The covariances of the scores do not:
      scores are uncorrelated only along true eigenvectors.
