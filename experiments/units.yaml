title: Units turn PC1, and so does forgetting the mean
about: >
  Variance has units. Record y in millimetres and its variance grows a millionfold, so PC1 swings
  round to y though nothing in the world has changed. Standardising divides each variable by its
  own spread, and then metres and millimetres give one answer.


  Centring matters as much. Hand the raw table to an SVD, and its first direction points from the
  origin at the mean, whichever way the cloud lies.

data: {name: negative_slope, names: [x (m), y (m)]}
cases:
  metres:
  y in millimetres: {data: {multiply: [1, 1000], names: [x (m), y (mm)]}}
  metres, standardised: {scale: true, data.names: [x, y]}
  millimetres, standardised: {scale: true, data: {multiply: [1, 1000], names: [x, y]}}
show:
  - {name: cloud, title: One cloud in different units}
  - {name: centring, cases: [metres]}

expect:
  checks:
    - {table: summary, where: {case: metres}, column: angle_deg, near: 140, within: 4}
    - {table: summary, where: {case: y in millimetres}, column: angle_deg, near: 90, within: 0.1}
    - table: summary
      where: {case: ["metres, standardised", "millimetres, standardised"]}
      column: angle_deg
      near: 135
      within: 1e-9
    - {table: centring, where: {line: not centred}, column: degrees_from_mean, below: 2}
    - {table: centring, where: {line: PC1}, column: degrees_from_mean, above: 80}

questions:
  - text: >-
      Two standardised variables always put PC1 on a diagonal. Why, and what picks the diagonal?
    answer: >-
      Their covariance matrix has 1 on its diagonal and the correlation $r$ off it. Its eigenvectors
      are (1, 1) and (1, −1), with the eigenvalues $1 + r$ and $1 - r$. So the sign of $r$ picks the
      diagonal. Here $r$ is negative, and PC1 is at 135°. If $r$ is exactly 0, every direction ties.
  - text: >-
      Name a table that you should not standardise, and say what doing so would inflate.
    answer: >-
      One example is the pixels of a set of pictures. They share a unit, so their variances can be
      compared as they are. A corner pixel that is almost always blank would be scaled up until its
      rare specks counted as much as the middle of the picture.
  - text: >-
      Run `pca-lab run units --set data.offset=-5 --set "expect={}"`, which moves the cloud onto the
      origin. What happens to the line that was not centred?
    answer: >-
      It falls onto PC1, to within a tenth of a degree. Without centring, the SVD sees about
      $S + mm^\top$, where $m$ is the mean. Far from the origin the second term wins, and at the
      origin it vanishes.
