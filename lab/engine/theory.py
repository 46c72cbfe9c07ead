"""What theory predicts for each run. It may use the true spectrum and the last iterate."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from lab.core.arrays import Array
from lab.engine.lockstep.functions import for_each_run
from lab.engine.run import Run, option_columns
from lab.engine.settings import own_options
from lab.solvers.common.theory import Theory
from lab.solvers.registry import Function


class Prediction:
    """For one component of some runs. NaN stands where there is no theory."""

    def __init__(self, runs: Sequence[Run], component: int, spectrum: Array, length: Array) -> None:
        self.runs, self.solver = runs, runs[0].settings.solver
        self.spectrum, self.length = spectrum, length  # (eigenvalues, runs) and (runs,)
        self.wanted = runs[0].k - component

    @cached_property
    def rate(self) -> Array:
        """The factor by which the angle shrinks each step, near the answer."""
        return self._for_each_run(self.solver.rate)

    @cached_property
    def stable_below(self) -> Array:
        return self._for_each_run(self.solver.stable_below)

    def rate_if(self, run: int, changes: Mapping[str, Any]) -> float:
        """One run's rate, had these options been changed."""
        options = {**self.runs[run].settings.options, **changes}
        return float(self._ask(self.solver.rate, self.spectrum[:, run], self.length[run], options))

    def _for_each_run(self, formula: Function | None) -> Array:
        shared = self.runs[0].settings.options

        def of_one_run(_spectrum: Array, _length: Any, **varying: Any) -> Any:
            return self._ask(formula, _spectrum, _length, {**shared, **varying})

        columns = option_columns(self.runs) | {"_spectrum": self.spectrum, "_length": self.length}
        return for_each_run(of_one_run, len(self.runs), **columns)

    @np.errstate(all="ignore")
    def _ask(
        self, formula: Function | None, spectrum: Array, length: Any, options: Mapping[str, Any]
    ) -> Any:
        if formula is None or len(spectrum) < 2:
            return np.nan
        return formula(Theory(spectrum, length, self.wanted), **own_options(self.solver, options))
