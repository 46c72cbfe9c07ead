title: Where more steps stop helping
about: >
  Oja's rule learns from a few rows at a time. With a fixed step it gets close within ten passes,
  and then only jitters, because the noise in its gradient never fades. VR-PCA cancels that noise
  with one full product each epoch, and keeps converging.


  But the rows are only a sample, and their PC1 is not the population's. Once a solver is nearer to
  the sample's answer than that is to the truth, further digits describe this sample alone.

data: {name: spectrum, n: 4000, d: 12, ratio: 0.6, exact: false}
solvers:
  - {name: oja, batches: 100, step_size: 0.01, tol: 0, max_steps: 5000}
  - {name: vr_pca, batches: 100}
show: [population_error]

expect:
  checks:
    - {table: population_error_ends, where: {solver: vr_pca}, column: to_sample_rad, below: 1e-7}
    - {table: population_error_ends, where: {solver: oja}, column: to_sample_rad, above: 1e-4}
    - {table: population_error_ends, column: to_population_rad, above: 0.02, below: 0.15}
    - {table: population_error_ends, column: sampling_error_rad, above: 0.02, below: 0.15}
    - {table: population_error_ends, column: enough_passes, below: 10}

questions:
  - text: >-
      Predict the typical sampling error with four times the rows, then run
      `pca-lab run stochastic --set data.n=16000`.
    answer: >-
      The typical error goes as $1/\sqrt{n}$, so it halves. One draw may be half or twice the
      typical error, though, and this one falls only from 0.034 to 0.027 rad.
  - text: >-
      Why can the error to the population's PC1 dip below the sampling error for a while?
    answer: >-
      On its way to the sample's PC1, an iterate may happen to pass nearer to the population's. That
      is luck, and the solver cannot use it, because it never sees the population and so cannot know
      when to stop.
  - text: >-
      Which of the two methods could learn from a stream of rows that is never stored?
    answer: >-
      Oja's rule could, because it uses a few rows and then forgets them. VR-PCA needs a product
      with all the rows at the start of each epoch, so it must be able to read them again.
