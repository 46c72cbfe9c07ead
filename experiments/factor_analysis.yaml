# Needs scikit-learn, which the extra `sklearn` installs.
title: PCA is not factor analysis
about: >
  Each variable here is one shared factor times a known loading, plus noise of its own. PCA does not
  know that model. It counts the noise as variance to explain, so its loadings come out too high.
  Maximum-likelihood factor analysis fits the model itself, and misses the true loadings only by
  sampling error. More rows cure that, and do nothing for PCA.


  This factor analysis is *exploratory*: every variable may load on every factor. Say in advance
  which loadings are zero, and it becomes *confirmatory*, a model that the data can reject.
  **Structural equation models** begin one step further on, where the factors are also regressed on
  each other, as when motivation is said to affect achievement and neither is measured directly. The
  lab stops here. `semopy` in Python and `lavaan` in R fit such models.

data: one_factor
scale: true
cases:
  2,000 rows:
  100,000 rows: {data.n: 100000}
show: [factor_loadings]

expect:
  checks:
    - {table: factor_loadings_fit, where: {method: pca}, column: mean_excess, above: 0.04}
    - {table: factor_loadings_fit, where: {method: factor_analysis}, column: mean_excess, near: 0, within: 0.02}
    - {table: factor_loadings_fit, where: {method: pca}, column: correlation_error, above: 0.05}
    - {table: factor_loadings_fit, where: {method: factor_analysis}, column: correlation_error, below: 0.025}
    - table: factor_loadings_fit
      where: {case: "100,000 rows", method: factor_analysis}
      column: mean_excess
      near: 0
      within: 0.004

questions:
  - text: >-
      Two variables with the loadings $l_1$ and $l_2$ have the correlation $l_1 l_2$. Which method's
      loadings reproduce it?
    answer: >-
      Those of factor analysis do. With 100,000 rows their products miss the correlations by about
      0.002. PCA's miss by about 0.08 with either number of rows, because PCA also tries to
      reproduce the 1s on the diagonal, which include each variable's own noise.
  - text: >-
      What happens to PCA's excess when all the loadings are near 1? Run `pca-lab run
      factor_analysis --set "data.loadings=[0.95, 0.95, 0.95, 0.95, 0.95, 0.95, 0.95, 0.95]" --set
      "expect={}"`.
    answer: >-
      It falls from about 0.06 to 0.006. For $d$ equal loadings $l$, PCA's squared loading is
      $l^2 + (1 - l^2)/d$. So the excess vanishes when there is little noise, and also when there
      are many variables.
  - text: >-
      Which method would you use to compress a table, and which to measure a trait by a
      questionnaire?
    answer: >-
      Use PCA to compress, since it gives the closest copy of the table, noise included. Use factor
      analysis for the trait, since there you want what the questions share, without the noise of
      each.
