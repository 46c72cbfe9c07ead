"""`lab.solve`: one solver on one cloud."""

from contextlib import nullcontext
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from lab.core.arrays import Array, Columns, to_frame
from lab.core.errors import InputError
from lab.core.printing import printable
from lab.core.problem import Problem
from lab.engine.driver import find_components
from lab.engine.judge import VERDICTS, Judgement, judge
from lab.engine.reasons.explanation import explain
from lab.engine.run import Run
from lab.engine.settings import check_fits, check_k, configure
from lab.engine.solution import Solution
from lab.engine.starts import check_start
from lab.engine.status import STATUSES
from lab.engine.tables import summary_table, trajectory_table
from lab.solvers.common.source import SolverSource

if TYPE_CHECKING:
    import pandas as pd

HERE = Path()


class Fit:
    """What a solver found. The parts that need the reference are computed when asked for."""

    def __init__(self, solution: Solution) -> None:
        self._solution = solution
        self.run = solution.runs[0]
        self.problem = self.run.problem
        self.solver = self.run.settings.solver
        self.components: Array = solution.components[0]  # (k, d): unit rows, signed by the rule
        self.variances: Array = solution.variances_in_data_units[0]
        self.status = STATUSES[max(solution.status[0].tolist())]
        steps = [int(record.ends[0]) for record in solution.records]
        self.steps = max(steps, default=0) if self.solver.kind == "block" else sum(steps)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_judgements"}

    @cached_property
    def _judgements(self) -> list[Judgement]:
        return judge(self._solution)

    @cached_property
    def summary(self) -> Columns:
        """A row for each component, with the columns of summary.csv."""
        table = summary_table(self._judgements)
        return {name: values for name, values in table.items() if name != "run"}

    @cached_property
    def history(self) -> Columns:
        """A row for each iterate, with the columns of trajectories.csv."""
        table = trajectory_table(self._judgements)
        return {name: values for name, values in table.items() if name != "run"}

    @cached_property
    def trajectory(self) -> "pd.DataFrame":
        return to_frame(self.history)

    @property
    def verdict(self) -> str:
        """The worst of the components' verdicts."""
        return str(max((each.verdict[0] for each in self._judgements), key=VERDICTS.index))

    @property
    def reason(self) -> str:
        """The reason of the first component that went wrong, or else of the first."""
        component = self._most_telling
        is_named = len(self._judgements) > 1 and (component or self._judgements[0].is_troubled[0])
        return (f"PC{component + 1}: " if is_named else "") + str(self.summary["reason"][component])

    @property
    def remedy(self) -> dict[str, Any]:
        """The advice in `reason`, as keywords for `solve`. It is empty if there is no advice."""
        return dict(explain(self._judgements[self._most_telling], 0).remedy)

    @property
    def _most_telling(self) -> int:
        troubled = [each.is_troubled[0] for each in self._judgements]
        tied = [not each.target.unique[0] for each in self._judgements]
        return int(np.argmax(troubled if any(troubled) else tied))

    def plot(self, view: str = "convergence", ax: Any = None, **options: Any) -> Any:
        """Draw a view into a new pyplot figure and return it, or into `ax` and return that."""
        from lab.views.plotting import plot_fit

        return plot_fit(self, view, ax, **options)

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
    solver: Any = "svd",
    k: int = 1,
    *,
    scale: bool = False,
    ddof: int = 1,
    start: Any = None,
    seed: int = 0,
    **options: Any,
) -> Fit:
    """Find the first k principal components of X, which has a row for each observation.

    `solver` is a name from `list_solvers()`, your own function or estimator, or "mine.py:f".
    The options are the solver's own, with `tol` (on the residual) and `max_steps` (for each
    component). An optimiser also takes `objective` and `gradient`.
    """
    settings = configure(SolverSource.of(solver, HERE).load(), options)
    is_fresh = not isinstance(X, Problem)
    problem = Problem(X, scale=scale, ddof=ddof) if is_fresh else X
    check_k(k, problem.d)
    if isinstance(seed, bool) or not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(f"seed must be a whole number, 0 or more, not {seed!r}.")
    if obstacle := settings.solver.obstacle(problem):
        raise InputError(obstacle)
    with problem.snapshot.unchanged() if is_fresh else nullcontext():
        check_fits(settings, problem)
        run = Run(settings, problem, k, check_start(start, problem), seed)
        return Fit(find_components([run]))
