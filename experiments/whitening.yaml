title: Whitening evens out the variance, and amplifies noise
about: >
  Divide each score by its own spread and the covariance matrix becomes the identity: every
  direction is alike, which many later methods want. The price is paid on the small components.
  Here every measurement of the irises gets an error of a millimetre. PC1 hardly feels it, but the
  last component is stretched until the error is a large part of it.

data: iris    # in centimetres
show:
  - {name: whitening, noise: 0.1}

expect:
  checks:
    - {table: whitening_covariance, where: {diagonal: true}, column: covariance, near: 1, within: 1e-12}
    - {table: whitening_covariance, where: {diagonal: false}, column: covariance, near: 0, within: 1e-12}
    - {table: whitening, where: {component: 1}, column: noise, below: 0.06}
    - {table: whitening, where: {component: 4}, column: noise, above: 0.5}

questions:
  - text: >-
      Predict the ratio of the last bar to the first from the eigenvalues alone.
    answer: >-
      Whitening divides the same noise by $\sqrt{\lambda}$ on each component, so the ratio is
      $\sqrt{\lambda_1/\lambda_4}$ = 2.056 / 0.154, or about 13. The measured ratio is near 12,
      since the noise is a random sample.
  - text: >-
      Rotate the whitened cloud. Is it still white, and what are its principal components?
    answer: >-
      It is. A rotation $Q$ turns the covariance matrix $I$ into $Q^\top I Q$, which is $I$ again.
      All its eigenvalues tie, so any directions at right angles will do as components.
  - text: >-
      A common remedy divides by $\sqrt{\lambda + c}$ for a small $c$. What does that gain, and what
      does it give up?
    answer: >-
      No noise is then multiplied by more than $1/\sqrt{c}$. In return the result is not quite
      white: a component's variance becomes $\lambda/(\lambda + c)$, which is well below 1 for the
      small ones.
