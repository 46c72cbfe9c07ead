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
  - You want to predict y from a new x. Which line should you use?
  - Divide the slope of y on x by the slope of x on y. Which familiar number is that?
  - Multiply y by 10. Which of the lines still pass through the same places in the cloud?
