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
  - text: >-
      Cover the outlier with a finger. Where would PC1 point, and what share would it hold?
    answer: >-
      The other 29 points are a round blob, so PC1 would point wherever chance left a little more
      spread, and hold not much over half. For these points it turns by 60°, and its
      share falls from 96% to 58%.
  - text: >-
      Draw the clouds again with `pca-lab run cloud_shapes --set seed=1`. In which cloud does PC1
      move the most, and why?
    answer: >-
      It moves the most in the evenly spread cloud, by about 30°, while in the others it moves by
      less than 2°. That cloud's two eigenvalues are nearly equal, so a small change in the points
      decides which direction wins.
  - text: >-
      With two variables, why can PC1's share never fall below a half?
    answer: >-
      The share is $\lambda_1/(\lambda_1 + \lambda_2)$, and $\lambda_1$ is by definition the larger
      of the two. With $d$ variables the floor is $1/d$.
