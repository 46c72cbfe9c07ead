# Five ways to find the first principal component, and a textbook's recipe beside them.
# Run it:     python -m lab.run experiments/grad_vs_svd.yaml
# Change it:  add --set data.multiply=10, and see which solver minds the units.
title: Gradient methods against the SVD
about: >
  The first principal component is the direction of greatest variance. Three solvers here compute
  it directly and three walk towards it. All end at the same place, but a step size that follows
  the data's units gets there in tens of steps, where the textbook's fixed step takes thousands.

data: {name: noisy_line}    # ten points near y = 2x + 2
ddof: 0                     # divide by n, as the textbook does
start: [-2, 2]              # every iterative solver sets out from here

solvers:
  - closed_form             # the quadratic formula
  - eigh                    # eigendecomposition of the covariance matrix
  - svd                     # the reference
  - numerical_gd            # descends 1/variance, by finite differences
  - gradient_ascent         # climbs the variance, on the unit circle
  - name: numerical_gd      # the same descent, with the textbook's constants
    label: textbook
    step_size: 0.1
    h: 1e-5
    difference: forward
    max_steps: 10000
    tol: 0                  # never stop early

expect: {agree_within_rad: 1e-5}    # the exit status is 1 if a solver ends further off

questions:
  - The textbook's error stops falling before its steps run out. Which constant sets that floor?
  - Why does gradient_ascent leap to length 1 at its first step, while the descents never shrink?
  - Multiply the data by 10. Why does only the textbook recipe fail?
