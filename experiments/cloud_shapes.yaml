title: A high share does not mean a line
about: >
  PCA sees only the covariance matrix, and very different clouds can have much the same one. Four
  of these five give PC1 nearly all of the variance, yet only two of them are lines. Two clusters
  do it, and so does a single wild point. The histograms of the scores tell them apart.

data: correlated
cases:
  correlated:
  two clusters: {data: two_clusters}
  evenly spread: {data: evenly_spread}
  one outlier: {data: one_outlier}
  negative slope: {data: negative_slope}
show:
  - {name: cloud, title: Five clouds and their first components}
  - score_histogram

expect:
  checks:
    - table: score_histogram
      where: {case: [correlated, two clusters, one outlier, negative slope]}
      column: share
      above: 0.9
    - {table: score_histogram, where: {case: evenly spread}, column: share, below: 0.6}
    - {table: score_histogram, where: {case: [correlated, negative slope]}, column: widest_gap, below: 0.2}
    - {table: score_histogram, where: {case: [two clusters, one outlier]}, column: widest_gap, above: 0.4}
    - {table: score_histogram, where: {case: one outlier}, column: largest_row_share, above: 0.8}
    - {table: summary, where: {case: negative slope}, column: angle_deg, above: 90}

questions:
  - Cover the outlier with a finger. Where would PC1 point, and what share would it hold?
  - Try --set seed=1 and --set seed=2. In which cloud does PC1 move the most, and why?
  - With two variables, why can PC1's share never fall below a half?
