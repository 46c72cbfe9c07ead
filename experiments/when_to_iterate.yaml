title: When iteration beats the SVD
about: >
  If the SVD is exact, why iterate? Because the SVD finds every component, and you may want only the
  first. For $n$ rows of $d$ variables, its work grows as $nd^2$. An iterative solver needs some
  products with $S$, and their number depends on the gap between the eigenvalues, and hardly at all
  on $d$.


  On a small table the direct solvers win, because they are one call to compiled code, while each
  iteration has Python's overhead. As $d$ grows, the curves cross. The seconds are measured on your
  computer as the lesson runs, so where they cross will vary. The products do not depend on the
  computer.

data: {name: spectrum, n: 700, ratio: 0.5}
solvers: [svd, eigh, power, lanczos]
sweep: {data.d: [5, 15, 50, 150, 300, 600]}
repeats: {count: 3, vary: start}    # a median of three times is steadier than one
show:
  - {name: sweep, measure: seconds, title: Seconds against the number of variables}
  - {name: sweep, measure: products, title: Products against the number of variables}

expect:
  agree_within_rad: 1e-6
  # Seconds depend on the computer, so the checks hold the reason for them.
  checks:
    - {table: sweep, where: {solver: power}, column: products_median, above: 25, below: 40}
    - {table: sweep, where: {solver: lanczos}, column: products_median, below: 20}

questions:
  - text: >-
      `power` needs about 30 products at every $d$. Predict that number from the ratio of the
      eigenvalues, which is 0.5, and the tolerance of 1e-9.
    answer: >-
      Each product halves the error, and $2^{-30}$ is about $10^{-9}$. Only the start depends on
      $d$: a random one lies a little further from PC1 when there are more variables, and that costs
      a few more steps.
  - text: >-
      What happens when the gap is narrow? Run
      `pca-lab run when_to_iterate --set data.ratio=0.99 --set "expect={}"`.
    answer: >-
      The direct solvers take as long as before. `power` needs about 50 times as many products, and
      loses most or all of its lead. `lanczos` needs only about 7 times as many, so it is the one to
      use on a large table.
  - text: >-
      Here the iterative solvers form $S$ first, which also takes work in proportion to $nd^2$. How
      could they avoid that?
    answer: >-
      They only ever need $Sw$, and that is $X^\top(Xw)$ over $n - 1$ for the centred rows $X$. It
      costs about $2nd$ multiplications, and $S$ is never stored. This is how PCA is done on tables
      too large to factorise.
