"""Clouds, directions and the surface that the solvers descend."""
