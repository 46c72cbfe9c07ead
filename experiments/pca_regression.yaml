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
  - text: >-
      Why does least squares predict almost as well, with such wild coefficients?
    answer: >-
      The predictors nearly repeat each other, so adding to one coefficient and taking as much from
      another hardly changes a prediction. The coefficients swing along just the directions in which
      the data does not vary.
  - text: >-
      The components are chosen without looking at $y$. Invent a $y$ for which keeping PC1 fails
      badly.
    answer: >-
      Take $y = x_1 - x_2$. PC1 is close to the sum of the predictors, which says almost nothing
      about their difference. All of that $y$ lies in the small components that were left out.
  - text: >-
      Run `pca-lab run pca_regression --set data.correlation=0 --set "expect={}"`. Which fit is
      better now?
    answer: >-
      Least squares is better, with a prediction error of 2.1 against 2.7 for one component. With
      unrelated predictors no component is small, so leaving four out throws away most of the
      signal.
