title: No h is small enough
about: >
  A finite difference nudges w by h and sees how the error changes. A large h measures the
  curve and not the slope; a small one subtracts two nearly equal numbers, and is left with
  rounding. So the error against h is a V. Central differences fall twice as steeply as forward
  ones and reach a lower point. Autograd applies the chain rule, and has no h to choose.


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
  - Minimise h + ε/h, and then h² + ε/h, for ε = 2e-16. Are the bottoms of the Vs where you predict?
  - Why do the two left arms have the same slope?
  - How many products with S does each method take for one gradient of a thousand variables?
