# For your own two columns, add: --set data=mine.csv --set "expect.checks=[]"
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
    - {table: calculation, where: {quantity: λ₁}, column: value, near: 5.553408, within: 1e-6}
    - {table: calculation, where: {step: Lost variance}, column: value, near: 0.0051, within: 5e-5}
    - {table: calculation, where: {step: Lost spread}, column: value, near: 0.0713, within: 5e-5}

questions:
  - Work out the scores of the last point, and check them against the table.
  - Why must the two eigenvalues add up to S_xx + S_yy?
  - Divide by n in place of n − 1 (--set ddof=0). Which lines of the calculation change?
