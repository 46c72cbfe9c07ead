"""An objective as an optimiser sees it: a function of w alone, with S hidden inside."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Literal

import numpy as np

from lab.core.arrays import Array
from lab.core.tally import Tally
from lab.objectives.common.derivatives import (
    automatic_gradient,
    automatic_hessian,
    finite_differences,
)
from lab.objectives.common.rayleigh import variance
from lab.objectives.registry import Formula, Totals

GradientMethod = Literal["exact", "autograd", "forward", "central"]

PROBE = 1e-4  # as a share of ‖w‖: long enough to difference a gradient that is itself an estimate
FIRST_PROBES = 20
OCTAVES = 110  # a user's objective may want w longer or shorter by up to 2¹¹⁰, which is 1e33


def with_defaults(formula: Formula, options: Mapping[str, Any], totals: Totals) -> dict[str, Any]:
    defaults = formula.defaults(totals) if formula.defaults else {}
    return {name: defaults.get(name) if value is None else value for name, value in options.items()}


class Objective:
    """`objective(w)`, `objective.gradient(w)` and `objective.hessian(w)`, with a count of each.

    A finite-difference gradient counts as one gradient, and also as the evaluations that it takes.
    """

    def __init__(
        self,
        formula: Formula,
        S: Array,
        method: GradientMethod,
        h: float | None,
        options: Mapping[str, Any],
    ) -> None:
        self._formula, self._S, self._method, self._h = formula, S, method, h
        self._options = dict(options)
        if formula.defaults:
            self._options = with_defaults(formula, options, self._totals)
        self._stiffest: Array | None = None
        self.tally: Tally = getattr(S, "tally", None) or Tally()  # in the lab, S brings its run's

    def __call__(self, w: Array) -> Any:
        constant = self._formula.constant
        return self.varying_part(w) + (constant(self._totals) if constant else 0)

    def varying_part(self, w: Array) -> Any:
        """The value without its constant term. Compare these: they keep more digits of a change."""
        self.tally.evaluations += 1
        return self._function(w)

    def gradient(self, w: Array) -> Any:
        self.tally.gradient_evaluations += 1
        if self._method == "forward" or self._method == "central":
            return finite_differences(self.varying_part, w, self._method, self._h)
        if self._method == "exact" and self._formula.gradient:
            return self._formula.gradient(self._S, w, **self._options)
        return automatic_gradient(self._function, w)

    def hessian(self, w: Array) -> Any:
        if self._formula.hessian:
            return self._formula.hessian(self._S, w, **self._options)
        if self._method in ("exact", "autograd"):
            return automatic_hessian(self._function, w)
        rough = finite_differences(self.gradient, w, "central", PROBE * np.linalg.norm(w))
        return (rough + rough.T) / 2

    def natural_step(self, w: Array) -> Any:
        """A step size for w − α∇f that is stable here, whatever the data's units."""
        if self._formula.natural_step:
            return self._formula.natural_step(self._S, w, **self._options)
        gradient = self.gradient(w)
        curvature = self._greatest_curvature(w, gradient)
        # The second term keeps a step shorter than w where the surface is steep but hardly bends.
        return 1 / (2 * (curvature + np.linalg.norm(gradient) / np.linalg.norm(w)))

    def rescaled(self, w: Array) -> Any:
        """w at the length where the objective is least in that direction, if there is one."""
        if self.ignores_length(w):
            return w
        if self._formula.squared_length is None:
            return w * self._best_scale(w)
        best = self._formula.squared_length(variance(self._S, w), **self._options)
        return w * np.sqrt(best / (w @ w))

    def ignores_length(self, w: Array) -> bool:
        """Whether only the direction of w matters, as for any function of σ²."""
        if self._formula.curvatures:
            return self._formula.squared_length is None
        # Scaling by a power of two rounds nothing, and a wide range shows up a weak dependence.
        with np.errstate(all="ignore"):
            short, long = self._function(w / 2.0**OCTAVES), self._function(w * 2.0**OCTAVES)
            return bool(abs(long - short) <= 1e-10 * np.minimum(abs(short), abs(long)))

    def _function(self, w: Array) -> Any:
        return self._formula.function(self._S, w, **self._options)

    @cached_property
    def _totals(self) -> Totals:
        return Totals(np.trace(self._S), np.linalg.norm(self._S) ** 2)

    @np.errstate(all="ignore")
    def _best_scale(self, w: Array) -> Any:
        """The multiple of w at which f stops falling, by bisection on its logarithm; or else 1."""

        def is_rising(octaves: Any) -> Any:
            return self.gradient(w * 2.0**octaves) @ w > 0

        octaves: Any = 0.0
        for halvings in range(1, 15):
            octaves = octaves + np.where(is_rising(octaves), -OCTAVES, OCTAVES) / 2**halvings
        return np.where(abs(octaves) < OCTAVES - 1, 2.0**octaves, 1)

    def _greatest_curvature(self, w: Array, gradient: Array) -> Any:
        """Power iteration on the Hessian, which goes on from where the last call left it."""
        probes = FIRST_PROBES if self._stiffest is None else 1
        direction = generic_direction(len(w)) if self._stiffest is None else self._stiffest
        reach = PROBE * np.linalg.norm(w)
        for _ in range(probes):
            bend = (self.gradient(w + reach * direction) - gradient) / reach
            curvature = np.linalg.norm(bend)
            direction = np.where(curvature > 0, bend, direction)
            direction = direction / np.linalg.norm(direction)
        self._stiffest = direction
        return curvature


def generic_direction(d: int) -> Array:
    """A fixed unit vector that lines up with nothing in particular."""
    direction = np.cos(np.arange(1, d + 1) ** 2)
    return np.asarray(direction / np.linalg.norm(direction))
