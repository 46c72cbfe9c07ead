# Five ways to find the first principal component, and a textbook's recipe beside them.
# Run it: python -m lab.run experiments/grad_vs_svd.yaml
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
  - text: >-
      The textbook's error stops falling before its steps run out. Which constant sets that floor?
      Test your guess with `pca-lab run grad_vs_svd --set textbook.h=1e-7`.
    answer: >-
      The nudge `h` sets it. A forward difference is wrong by an amount in proportion to `h`, and
      the descent settles where that wrong gradient is zero. With `h` a hundred times smaller, the
      floor falls from 1.1e-6 rad to 1.1e-8 rad.
  - text: >-
      Why does `gradient_ascent` leap to length 1 at its first step, while the descents never
      shrink?
    answer: >-
      `gradient_ascent` divides by the length after every step. The descents do not. Their objective
      ignores the length of w, so its gradient is at right angles to w, and by Pythagoras a step at
      right angles can only make w longer.
  - text: >-
      Run `pca-lab run grad_vs_svd --set data.multiply=10 --set "expect={}"`. Why does only the
      textbook recipe fail?
    answer: >-
      The variance grows a hundredfold, so 1/variance and its gradient shrink a hundredfold. The
      textbook's fixed step of 0.1 then moves a hundredth as far, and after 10,000 steps it is still
      30° off. The other two choose their step from the variance, so the units cancel.
