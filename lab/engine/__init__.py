"""Runs solvers and judges them: stopping, deflation, the reference, rates and reasons."""
