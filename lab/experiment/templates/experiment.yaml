# Run it with:  pca-lab run NAME.yaml
# `pca-lab list` shows every solver, data set and view.
title: My solver against the built-in ones

# Or your own table: {file: points.csv, columns: [x, y]}
data: {name: spectrum, d: 5, ratio: 0.8}
k: 2                        # how many components

solvers:
  - svd
  - power
  - gradient_ascent
  - {name: "NAME_solver.py:my_solver", label: mine, boldness: 2}

# To try several values, remove the # signs below.
# sweep:
#   boldness: [0.1, 0.3, 1, 3, 10]
# repeats: 10

expect: {agree_within_rad: 1e-5}    # the exit status is 1 if a solver ends further off
