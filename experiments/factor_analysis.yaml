# Needs scikit-learn, which the extra `sklearn` installs.
title: PCA is not factor analysis
about: >
  Each variable here is one shared factor times a known loading, plus noise of its own. PCA does
  not know that model. It counts the noise as variance to explain, so its loadings come out too
  high, most of all for the weak variables. Maximum-likelihood factor analysis fits the model
  itself, and misses the true loadings only by sampling error. More rows cure that, and do
  nothing for PCA.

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
  - Two variables have the correlation l₁l₂. Which method's loadings reproduce it?
  - What happens to PCA's excess when all the loadings are near 1, or when there are many variables?
  - Which method would you use to compress a table, and which to measure a trait by a questionnaire?
