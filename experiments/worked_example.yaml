title: PCA by hand, on six points
about: >
  With two variables, all of PCA fits on one page. Follow the calculation from the mean to the
  scores, and check a line or two with a calculator. Then compare its last two lines. Variance is
  a square, so the share of it that PC1 loses looks far smaller than the scatter that you can see
  across the line.

data: six_points
k: 2
solvers: [closed_form, svd]
show: [calculation, cloud, rotated]

expect:
  agree_within_rad: 1e-10
  checks:
    - {table: calculation, where: {quantity: w_x}, column: value, near: 0.792687, within: 1e-6}
    - {table: calculation, where: {step: Lost variance}, column: value, near: 0.0051, within: 5e-5}
    - {table: calculation, where: {step: Lost spread}, column: value, near: 0.0713, within: 5e-5}

questions:
  - text: >-
      Work out the scores of the last point, and check them against the table.
    answer: >-
      Less the mean, the last point is (2.5, 2.1167). Its dot product with the first direction is
      2.5 × 0.7927 + 2.1167 × 0.6096 = 3.272, and with the second it is −2.5 × 0.6096 + 2.1167 ×
      0.7927 = 0.154.
  - text: >-
      Why must the two eigenvalues add up to $S_{xx} + S_{yy}$?
    answer: >-
      Both sums measure the squared distances of the points from the mean, once along $x$ and $y$
      and once along the components. Turning the axes changes no distance. Here each sum is 5.5817.
  - text: >-
      Run `pca-lab run worked_example --set ddof=0`, which divides by $n$ in place of $n - 1$. Which
      lines of the calculation change?
    answer: >-
      $S$, its trace and its eigenvalues all shrink to 5/6 of what they were, so $\lambda_1$ goes
      from 5.5534 to 4.6278. The determinant shrinks by the square of that. The mean, the
      directions, the scores, the shares and both losses stay the same, because multiplying a matrix
      by a number leaves its eigenvectors and the ratios of its eigenvalues alone.
