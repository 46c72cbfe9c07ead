"""How the solvers get there: error, variance and work, run by run."""
