"""The result that views draw: every run of some solvers on some data, as tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from lab.core.arrays import Array, Columns, as_columns, concatenate, select
from lab.core.directions import angle_between
from lab.core.problem import Problem
from lab.engine.reference import Reference, reference_for
from lab.engine.settings import Settings
from lab.engine.sweep_table import sweep_table


@dataclass(frozen=True)
class Study:
    """A trial is one setting of the swept keys in one repeat; a run is one solver on one trial."""

    problem: Problem  # the first trial's
    k: int
    seed: int
    solvers: dict[str, Settings]  # by label
    palette: Sequence[str]  # every label of the experiment: its place picks a solver's colour
    swept: Sequence[str]
    trials: int
    summary: Columns
    trajectories: Columns
    components: Array  # (rows of the summary, d)
    seconds: dict[str, float]
    row_labels: dict[str, Array]  # the data's text columns
    population: Array | None  # the covariance matrix that the data was drawn from, if known

    @property
    def is_sweep(self) -> bool:
        return self.trials > 1 or bool(self.swept)

    @property
    def reference(self) -> Reference:
        """The SVD's answer, with eigenvalues in the problem's working units."""
        return reference_for(self.problem)

    @property
    def timings(self) -> Columns:
        return as_columns({"solver": list(self.seconds), "seconds": list(self.seconds.values())})

    @property
    def data(self) -> Columns:
        return dict(zip(self.problem.names, self.problem.X.T, strict=True))

    @cached_property
    def sweep(self) -> Columns:
        return sweep_table(self.summary, self.swept)

    @cached_property
    def agreement(self) -> Columns:
        """The angle between each pair of solvers, for each component of each trial."""
        summary = self.summary
        slot = summary["trial"] * self.k + summary["component"]
        answered = np.isfinite(summary["angle_error_rad"]) & (summary["status"] != "error")
        rows = {
            label: np.flatnonzero((summary["solver"] == label) & answered) for label in self.solvers
        }
        context = ["trial", *self.swept] if self.is_sweep else []

        def pair(first: str, second: str, a: Array, b: Array) -> Columns:
            # Where eigenvalues tie, two right answers may differ, so ask how wrong each is.
            apart = np.maximum(summary["angle_error_rad"][a], summary["angle_error_rad"][b])
            angle = angle_between(self.components[a], self.components[b])
            table = {"solver_a": first, "solver_b": second, "component": summary["component"][a]}
            table["angle_rad"] = np.where(summary["unique"][a], angle, apart)
            return as_columns(table | {name: summary[name][a] for name in ["unique", *context]})

        none = np.zeros(0, dtype=int)
        tables = [pair("", "", none, none)]
        for first, second in combinations(self.solvers, 2):
            _, a, b = np.intersect1d(slot[rows[first]], slot[rows[second]], return_indices=True)
            tables.append(pair(first, second, rows[first][a], rows[second][b]))
        return concatenate(tables)

    def history(self, run: int, component: int = 1) -> Columns:
        """One run's rows of the trajectories."""
        low, high = np.searchsorted(self.trajectories["run"], [run, run + 1])
        rows = select(self.trajectories, slice(low, high))
        return select(rows, rows["component"] == component)
