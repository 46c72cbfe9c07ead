title: PC1 lies between the two regression lines
about: >
  Regressing y on x blames all the scatter on y, and makes the vertical residuals small. Regressing
  x on y does the same for the horizontal ones. PC1 treats the variables alike, and makes the
  perpendiculars small. All three pass through the mean, with PC1 in the middle, and they close up
  like scissors as the correlation grows. Pearson drew this picture when he introduced the method.

data: {points: [[1, 2], [2, 1], [3, 4], [4, 2], [5, 5], [6, 3], [7, 6], [8, 5]]}
cases:
  a loose cloud:
  Pearson's points: {data: pearson_1901}
show: [regression_lines]

expect:
  checks:
    - {table: regression_lines, where: {case: a loose cloud, line: y on x}, column: slope, below: 0.55}
    - {table: regression_lines, where: {case: a loose cloud, line: PC1}, column: slope, above: 0.55, below: 0.95}
    - {table: regression_lines, where: {case: a loose cloud, line: x on y}, column: slope, above: 0.95}
    # Each line has the least error of its own kind.
    - {table: regression_lines, where: {case: a loose cloud, line: y on x}, column: vertical, below: 1.35}
    - {table: regression_lines, where: {case: a loose cloud, line: [PC1, x on y]}, column: vertical, above: 1.35}
    - {table: regression_lines, where: {case: a loose cloud, line: PC1}, column: perpendicular, below: 1}
    - {table: regression_lines, where: {case: a loose cloud, line: [y on x, x on y]}, column: perpendicular, above: 1}
    - {table: regression_lines, where: {case: a loose cloud, line: x on y}, column: horizontal, below: 2.6}
    - {table: regression_lines, where: {case: a loose cloud, line: [y on x, PC1]}, column: horizontal, above: 2.6}
    - {table: regression_lines, where: {case: Pearson's points, line: y on x}, column: slope, above: -0.545}
    - {table: regression_lines, where: {case: Pearson's points, line: PC1}, column: slope, near: -0.545561, within: 1e-6}
    - {table: regression_lines, where: {case: Pearson's points, line: x on y}, column: slope, below: -0.546}

questions:
  - text: >-
      You want to predict $y$ from a new $x$. Which line should you use?
    answer: >-
      Use the regression of $y$ on $x$. A prediction's error is a vertical distance, and that line
      makes those smallest: on the loose cloud their variance is 1.34, against 1.41 for PC1 and 2.35
      for $x$ on $y$.
  - text: >-
      Divide the slope of $y$ on $x$ by the slope of $x$ on $y$, as they are drawn. Which familiar
      number is that?
    answer: >-
      The slopes are $S_{xy}/S_{xx}$ and $S_{yy}/S_{xy}$, so the ratio is
      $S_{xy}^2/(S_{xx} S_{yy})$, the squared correlation. On the loose cloud it is 0.548 / 0.957 =
      0.57. The lines coincide only when the correlation is ±1.
  - text: >-
      Run `pca-lab run regression_lines --set "data.multiply=[1, 10]" --set "expect={}"`, which
      multiplies $y$ by 10. Which of the lines still pass through the same places in the cloud?
    answer: >-
      Both regression lines do: on the loose cloud their slopes grow exactly tenfold, to 5.48 and
      9.57. PC1's goes from 0.656 to 9.49, not to 6.56. Stretching one axis changes what is
      perpendicular, so PC1 depends on the units.
