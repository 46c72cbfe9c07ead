"""`lab.solve`: one solver on one cloud."""

from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from lab.core.arrays import Array, Columns, to_frame
from lab.core.errors import InputError
from lab.core.printing import printable
from lab.core.problem import Problem
from lab.engine.driver import run_batch
from lab.engine.judge import VERDICTS, Judgement
from lab.engine.settings import check_k, configure
from lab.engine.solution import Batch, Solution
from lab.engine.starts import check_start
from lab.engine.trace import STATUSES
from lab.solvers.registry import Function, Solver
from lab.solvers.source import SolverSource

if TYPE_CHECKING:
    import pandas as pd

HERE = Path()


class Fit:
    """What a solver found. The parts that need the reference are computed when asked for."""

    def __init__(self, solution: Solution) -> None:
        self._solution = solution
        self.problem = solution.batch.problems[0]
        self.solver = solution.batch.settings.solver
        self.components: Array = solution.components[0]  # (k, d): unit rows, signed by the rule
        self.variances: Array = solution.variances[0]
        self.status = STATUSES[max(solution.status[0].tolist())]
        steps: list[int] = solution.steps[0].tolist()
        self.steps = steps[0] if self.solver.kind == "block" else sum(steps)

    @cached_property
    def _judgement(self) -> Judgement:
        return Judgement(self._solution)

    @cached_property
    def summary(self) -> Columns:
        """A row for each component, with the columns of summary.csv."""
        return {name: values for name, values in self._judgement.summary.items() if name != "run"}

    @cached_property
    def history(self) -> Columns:
        """A row for each iterate, with the columns of trajectories.csv."""
        return {name: values for name, values in self._judgement.history().items() if name != "run"}

    @cached_property
    def trajectory(self) -> "pd.DataFrame":
        return to_frame(self.history)

    @property
    def verdict(self) -> str:
        """The worst of the components' verdicts."""
        return str(max(self.summary["verdict"], key=VERDICTS.index))

    @property
    def reason(self) -> str:
        """The reason of the first component that went wrong, or else of the first."""
        summary = self.summary
        wrong = (summary["verdict"] != "agrees") | (summary["status"] != "converged")
        first = int(np.argmax(wrong if wrong.any() else ~summary["unique"]))
        which = f"PC{first + 1}: " if len(wrong) > 1 and (wrong.any() or first) else ""
        return which + str(summary["reason"][first])

    def __repr__(self) -> str:
        return printable(
            f"<Fit by {self.solver.name}: {self.status} after {self.steps:,} steps, "
            f"variances {np.array2string(self.variances, precision=6)}, "
            f"of {self.problem.description}>"
        )

    def _repr_html_(self) -> str:
        shown = ("component", "status", "verdict", "steps", "variance", "angle_error_rad")
        entries = {
            f"w[{name}]": w for name, w in zip(self.problem.names, self.components.T, strict=True)
        }
        frame = to_frame({name: self.summary[name] for name in shown} | entries)
        caption = escape(f"{self.solver.name} on {self.problem.description}. {self.reason}")
        return f"<p>{caption}</p>{frame.to_html(index=False, max_cols=16, max_rows=60)}"


def solve(
    X: Any,
    solver: str | Solver | Function = "svd",
    k: int = 1,
    *,
    scale: bool = False,
    ddof: int = 1,
    start: Any = None,
    seed: int = 0,
    **options: Any,
) -> Fit:
    """Find the first k principal components of X, which has a row for each observation.

    `solver` is a name from `list_solvers()`, a generator function `f(S, w)` or "mine.py:f".
    The options are the solver's own, with `tol` (on the residual) and `max_steps` (for each
    component).
    """
    settings = configure(SolverSource.of(solver, HERE).load(), options)
    problem = X if isinstance(X, Problem) else Problem(X, scale=scale, ddof=ddof)
    check_k(k, problem.d)
    if isinstance(seed, bool) or not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(f"seed must be a whole number, 0 or more, not {seed!r}.")
    if obstacle := settings.solver.obstacle(problem):
        raise InputError(obstacle)
    return Fit(run_batch(Batch(settings, [problem], [0], k, check_start(start, problem), seed)))
