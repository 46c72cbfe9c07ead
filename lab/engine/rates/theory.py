"""What theory predicts for each run. It may use the true spectrum and the last iterate."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from lab.core.arrays import Array
from lab.engine.lockstep.functions import for_each_run
from lab.engine.rates.bowls import bowls
from lab.engine.rates.jacobian import ends_as_it_began, is_memoryless, jacobian_rates
from lab.engine.record import MARKS
from lab.engine.reference import Target
from lab.engine.run import option_columns
from lab.engine.settings import own_options
from lab.engine.solution import Solution
from lab.solvers.common.theory import Bowl, Theory
from lab.solvers.registry import Function


class Prediction:
    """For one component of some runs. NaN stands where there is no theory."""

    def __init__(self, solution: Solution, component: int, target: Target, length: Array) -> None:
        self._solution, self.runs = solution, solution.runs
        self.component, self.target, self.length = component, target, length
        self.solver = self.runs[0].settings.solver

    @cached_property
    def rate(self) -> Array:
        """The factor by which the angle shrinks each step, near the answer."""
        if self._goes_by_jacobian:
            rates = jacobian_rates(self.runs, self.component, self.length)
            return np.where(self.target.unique, rates, np.nan)
        return self._for_each_run(self.solver.rate)

    @cached_property
    def rate_towards_next(self) -> Array:
        """The rate, if the next eigenvector were the only rival."""
        bowl = Bowl(*self._facts["_bowl"])
        narrowed = np.array(bowl._replace(steepest=bowl.flattest))
        spectrum = self.target.spectrum[:2]
        return self._for_each_run(self.solver.rate, _spectrum=spectrum, _bowl=narrowed)

    @cached_property
    def stable_below(self) -> Array:
        return self._step_sizes(self.solver.stable_below)

    @cached_property
    def best_step(self) -> Array:
        return self._step_sizes(self.solver.best_step)

    @property
    def length_matters(self) -> Array:
        """Whether the objective has a least value along w."""
        if self.solver.rate is None or len(self.target.spectrum) < 2:
            return np.zeros(len(self.runs), dtype=bool)
        return np.asarray(Bowl(*self._facts["_bowl"]).along > 0)

    def rate_if(self, run: int, changes: Mapping[str, Any]) -> float:
        """One run's rate, had these options of the solver been changed."""
        if self._goes_by_jacobian:
            settings = self.runs[run].settings
            settings = replace(settings, options={**settings.options, **changes})
            changed = replace(self.runs[run], settings=settings)
            return float(jacobian_rates([changed], self.component, self.length[[run]])[0])
        if not self._has(self.solver.rate):
            return np.nan
        facts = {name: values[..., run] for name, values in self._facts.items()}
        return float(
            self._ask(self.solver.rate, **facts, **{**self.runs[run].settings.options, **changes})
        )

    @cached_property
    def _goes_by_jacobian(self) -> bool:
        """A built-in declares whatever theory it has. A user's update may have one unawares."""
        solver = self.solver
        is_users = not str(getattr(solver.function, "__module__", "")).startswith("lab.solvers.")
        may_have_one = (
            is_users and solver.rate is None and not self.runs[0].settings.samples_at_random
        )
        if not (may_have_one and len(self.target.spectrum) > 1 and is_memoryless(self.runs[0])):
            return False
        record = self._solution.records[0]
        longest = int(record.ends.argmax())
        closing, exists = record.sample(MARKS[:0], tail=3, names=["iterates"])
        return ends_as_it_began(
            self.runs[longest], closing.iterates[exists[:, longest], :, longest]
        )

    @cached_property
    def _facts(self) -> dict[str, Array]:
        """What a `Theory` is made of, with the runs along the last axis."""
        bowl = bowls(self.runs, self.component, self.target, self.length)
        return {"_spectrum": self.target.spectrum, "_length": self.length, "_bowl": bowl}

    def _step_sizes(self, formula: Function | None) -> Array:
        """Data of extreme size is rescaled, and then takes no step size in its own units."""
        is_rescaled = [run.problem.unit != 1 for run in self.runs]
        return np.where(is_rescaled, np.nan, self._for_each_run(formula))

    def _has(self, formula: Function | None) -> bool:
        return formula is not None and len(self.target.spectrum) > 1

    def _for_each_run(self, formula: Function | None, **changes: Array) -> Array:
        if not self._has(formula):
            return np.full(len(self.runs), np.nan)
        shared = dict(self.runs[0].settings.options)
        columns = option_columns(self.runs) | self._facts | changes
        return for_each_run(
            lambda **own: self._ask(formula, **shared | own), len(self.runs), **columns
        )

    @np.errstate(all="ignore")
    def _ask(
        self, formula: Any, /, _spectrum: Any, _length: Any, _bowl: Any, **options: Any
    ) -> Any:
        theory = Theory(_spectrum, _length, self.runs[0].k - self.component, Bowl(*_bowl))
        return formula(theory, **own_options(self.solver, options))
