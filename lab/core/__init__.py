"""The problem, angles and signs, options and errors: what every other layer builds on."""
