title: No h is small enough
about: >
  A finite difference nudges $w$ by $h$ and sees how the objective changes. A large $h$ measures the
  curve and not the slope; a small one subtracts two nearly equal numbers, and is left with
  rounding. So the error against $h$ is a V. On its right arm, central differences fall twice as
  steeply as forward ones, so they reach a lower point. Autograd applies the chain rule, and has no
  $h$ to choose.


  A descent settles where its estimated gradient is zero, so the V shows in its answer too.

data: noisy_line
start: [1, 0]
solvers:
  - {name: numerical_gd, label: forward, difference: forward, tol: 0, max_steps: 100}
  - {name: numerical_gd, label: central, difference: central, tol: 0, max_steps: 100}
  - {name: autograd_gd, label: autograd, tol: 0, max_steps: 100}
sweep:
  h: {from: 1e-15, to: 0.1, count: 15, log: true}
show:
  - gradient_check
  - {name: sweep, title: Where the descent ends}

expect:
  checks:
    - {table: gradient_check_best, where: {method: forward}, column: h, above: 1e-9, below: 1e-7}
    - {table: gradient_check_best, where: {method: forward}, column: error, above: 1e-9, below: 1e-7}
    - {table: gradient_check_best, where: {method: central}, column: h, above: 5e-7, below: 5e-5}
    - {table: gradient_check_best, where: {method: central}, column: error, below: 1e-9}
    - {table: gradient_check, where: {method: [forward, central], h: [1e-15, 0.1]}, column: error, above: 1e-3}
    - {table: gradient_check, where: {method: autograd}, column: error, below: 1e-14}
    - {table: summary, where: {solver: forward, h: 1e-3}, column: angle_error_rad, above: 1e-5}
    - {table: summary, where: {solver: central, h: 1e-3}, column: angle_error_rad, below: 1e-6}
    - {table: summary, where: {solver: autograd}, column: angle_error_rad, below: 1e-14}

questions:
  - text: >-
      Minimise $h + \varepsilon/h$, and then $h^2 + \varepsilon/h$, for
      $\varepsilon = 2 \times 10^{-16}$. Are the bottoms of the Vs where you predict?
    answer: >-
      The first is least at $h = \sqrt{\varepsilon}$, which is 1.4e-8, and the second at
      $h = (\varepsilon/2)^{1/3}$, which is 4.6e-6. The measured bottoms are within a factor of ten
      of these. They are ragged, because rounding is sometimes lucky.
  - text: >-
      Why do the two left arms have the same slope?
    answer: >-
      On the left, both methods are ruled by the same rounding. Two values that are each wrong by
      about $\varepsilon$ are subtracted and divided by about $h$, so the error is in proportion to
      $1/h$.
  - text: >-
      How many values of the objective does each method need for one gradient of a thousand
      variables?
    answer: >-
      Forward differences need 1,001: one at the point, and one for each variable. Central
      differences need 2,000. Autograd needs one, and then a backward pass of about the same cost,
      however many variables there are.
  - text: >-
      Run `pca-lab run finite_differences --set data.multiply=1000`. Do the bottoms of the Vs move?
    answer: >-
      They stay within the same ragged stretch. The nudge is made to $w$, which has no units, and
      both kinds of error grow in proportion to the objective. It is the step size that depends on
      the data's units, and not $h$.
