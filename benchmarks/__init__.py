"""Timings beside peers, as ratios from one run. Start with `python -m benchmarks`."""
