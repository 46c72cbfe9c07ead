title: Where more steps stop helping
about: >
  Oja's rule learns from a few rows at a time. It gets close within a few passes, and then
  crawls, because the noise in its gradient never fades. VR-PCA cancels that noise with one full
  product each epoch, and keeps converging.


  But the rows are only a sample, and their PC1 is not the population's. Once a solver is nearer
  to the sample's answer than that is to the truth, further digits describe this sample alone.

data: {name: spectrum, n: 4000, d: 12, ratio: 0.6, exact: false}
solvers:
  - {name: oja, batches: 100, step_size: 0.08, tol: 0, max_steps: 5000}
  - {name: vr_pca, batches: 100}
show: [population_error]

expect:
  checks:
    - {table: population_error_ends, where: {solver: vr_pca}, column: to_sample_rad, below: 1e-7}
    - {table: population_error_ends, where: {solver: oja}, column: to_sample_rad, above: 1e-4}
    - {table: population_error_ends, column: to_population_rad, above: 0.02, below: 0.15}
    - {table: population_error_ends, column: sampling_error_rad, above: 0.02, below: 0.15}
    - {table: population_error_ends, column: enough_passes, below: 8}

questions:
  - >-
    Predict the typical sampling error with four times the rows, then try --set data.n=16000.
    One draw may be half or twice the typical error, so average ten, from --set seed=1 on.
  - Why can a curve on the right dip below the sampling error for a while?
  - Which of the two methods could learn from a stream of rows that is never stored?
