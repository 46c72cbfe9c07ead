"""The result that views draw: every run of some solvers on some data, as tables."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from lab.core.arrays import Array
from lab.core.directions import angle_between
from lab.core.problem import Problem
from lab.engine.reference import Reference, reference_for
from lab.engine.run import Run
from lab.engine.settings import Settings
from lab.engine.sweep_table import sweep_table

if TYPE_CHECKING:
    import pandas as pd  # loaded with the first study: views are listed and checked without it

PROBLEM_KEYS = ("data", "scale", "ddof", "seed")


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
    summary: pd.DataFrame
    trajectories: pd.DataFrame  # in the order of the runs
    components: Array  # (rows of the summary, d)
    seconds: dict[str, float]
    row_labels: dict[str, Array]  # the data's text columns
    population: Array | None  # the covariance matrix that the data was drawn from, if known
    run_of: Callable[[int], Run] | None = None  # what was asked for, by a row of the summary
    time_runs: Callable[[], Array] | None = None

    def settings_of(self, row: int) -> Settings:
        label = self.summary["solver"][row]
        return self.run_of(row).settings if self.run_of else self.solvers[label]

    def problem_of(self, row: int) -> Problem:
        return self.run_of(row).problem if self.run_of else self.problem

    @cached_property
    def run_seconds(self) -> Array:
        """For each row of the summary, the seconds that its run takes alone."""
        if self.time_runs:
            return self.time_runs()
        return np.array([self.seconds[label] for label in self.summary["solver"]])

    @property
    def run_timings(self) -> pd.DataFrame:
        runs = self.summary[["run", "solver", *self.swept, "repeat"]]
        return runs.assign(seconds=self.run_seconds).drop_duplicates("run", ignore_index=True)

    @property
    def is_sweep(self) -> bool:
        return self.trials > 1 or bool(self.swept)

    @property
    def data_keys(self) -> list[str]:
        """The swept keys that change the problem, and not only how it is solved."""
        return [key for key in self.swept if key.partition(".")[0] in PROBLEM_KEYS]

    @property
    def reference(self) -> Reference:
        """The SVD's answer, with eigenvalues in the problem's working units."""
        return reference_for(self.problem)

    @property
    def timings(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame({"solver": list(self.seconds), "seconds": list(self.seconds.values())})

    @property
    def data(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(self.problem.X, columns=list(self.problem.names))

    @cached_property
    def sweep(self) -> pd.DataFrame:
        return sweep_table(self.summary, self.swept)

    @cached_property
    def agreement(self) -> pd.DataFrame:
        """The angle between each pair of solvers, for each component of each trial."""
        import pandas as pd

        summary = self.summary
        answered = summary["angle_error_rad"].notna() & (summary["status"] != "error")
        answers = summary.loc[answered, ["solver", "trial", "component"]].reset_index(names="row")
        wanted = pd.DataFrame(combinations(self.solvers, 2), columns=["solver", "solver_b"])
        pairs = wanted.merge(answers, on="solver").merge(
            answers.rename(columns={"solver": "solver_b", "row": "row_b"}),
            on=["solver_b", "trial", "component"],
        )
        a, b = pairs["row"].to_numpy(), pairs["row_b"].to_numpy()

        # Where eigenvalues tie, two right answers may differ, so ask how wrong each is.
        errors = summary["angle_error_rad"].to_numpy()
        worse_error = np.maximum(errors[a], errors[b])
        parts = 1 + len(a) * self.components.shape[1] // 1_000_000  # so that the copies stay small
        shares = zip(np.array_split(a, parts), np.array_split(b, parts), strict=True)
        angle = np.hstack(
            [angle_between(self.components[i], self.components[j]) for i, j in shares]
        )
        context = ["unique", "trial", *self.swept] if self.is_sweep else ["unique"]
        first = summary[context].iloc[a].reset_index(drop=True)
        table = {
            "solver_a": pairs["solver"],
            "solver_b": pairs["solver_b"],
            "component": pairs["component"],
            "angle_rad": np.where(first["unique"], angle, worse_error),
        }
        return pd.DataFrame({**table, **first})

    def history(self, run: int, component: int = 1) -> pd.DataFrame:
        """One run's rows of the trajectories."""
        low, high = self.trajectories["run"].searchsorted([run, run + 1])
        rows = self.trajectories.iloc[low:high]
        return rows if self.k == 1 else rows[rows["component"] == component]
