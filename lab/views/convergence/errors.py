"""Three ways to say how far a run is from the answer, each ready for a log axis."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

import numpy as np

from lab.core.arrays import Array
from lab.engine.study import Study
from lab.views.convergence.curves import Curve

if TYPE_CHECKING:
    import pandas as pd

Error = Literal["angle_error_rad", "residual", "excess"]

FLOOR = 1e-16  # an error of exactly zero has no place on a log scale
READINGS = {
    "angle_error_rad": "Lower is closer to the answer.",
    "residual": "The residual ‖Sw − σ²w‖/σ² is what a solver can measure without knowing the "
    "answer. It is zero at every eigenvector, not only at the right one.",
    "excess": "The excess is the objective less its least value. It goes as the square of the "
    "distance to the minimum, so it reaches rounding long before the direction does.",
}


class Errors:
    """By each run's number: a curve if it took steps, and a level if it is a direct solver."""

    def __init__(self, study: Study, measure: Error, component: int, runs: list[Curve]) -> None:
        self._measure, self.reading = measure, READINGS[measure]
        self.name = {
            "angle_error_rad": f"angle to the SVD's PC{component} (rad)",
            "residual": "residual",
            "excess": "objective above its minimum",
        }[measure]
        self._raw = {run.result["run"]: run.history[measure].to_numpy() for run in runs}
        self._raw = {run: raw for run, raw in self._raw.items() if np.isfinite(raw).any()}
        levels = {
            run.result["run"]: run.result[measure]
            for run in runs
            if not len(run.history) and np.isfinite(run.result.get(measure, np.nan))
        }
        self.curves = {run: np.maximum(raw, FLOOR) for run, raw in self._raw.items()}
        self.levels = {run: max(level, FLOOR) for run, level in levels.items()}

        values: Array = np.hstack([*self.curves.values(), *self.levels.values(), 0.01, 1])
        values = values[np.isfinite(values)]
        self.limits = values.min() / 5, 4 * min(values.max(), 1e8)
        self.marks = [f"Anything below {FLOOR:g} is drawn there."] if values.min() <= FLOOR else []

    def why_absent(self, run: Curve) -> str:
        return "it stopped with an error" if run.result["status"] == "error" else "nothing measured"

    def add_to(self, table: pd.DataFrame) -> pd.DataFrame:
        return table
