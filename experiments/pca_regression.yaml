title: Regression on components steadies the coefficients
about: >
  Here y is the sum of some predictors plus noise, so every true coefficient is 1. But the
  predictors nearly repeat each other, and least squares cannot tell which deserves the credit:
  its coefficients swing from one resample to the next. The swings lie along the small
  components, where the data says almost nothing. Leave those out and the coefficients settle,
  with no loss in prediction.

data: collinear
show:
  - {name: component_regression, response: y, keep: 1}

expect:
  checks:
    - {table: component_regression, where: {components: 5}, column: coefficient_spread, above: 1}
    - {table: component_regression, where: {components: 1}, column: coefficient_spread, below: 0.1}
    - {table: component_regression_coefficients, where: {components: 1}, column: coefficient, near: 1, within: 0.15}
    - {table: component_regression, where: {components: 1}, column: prediction_error, below: 2.3}

questions:
  - Why does least squares predict almost as well, with such wild coefficients?
  - The components are chosen without looking at y. Invent a y for which keeping PC1 fails badly.
  - Try --set data.correlation=0. Which fit is better now?
