"""Three ways to say how far a run is from the answer, each ready for a log axis."""

from __future__ import annotations

from typing import Literal

import numpy as np

from lab.core.arrays import Array
from lab.core.errors import InputError
from lab.engine.study import Study
from lab.engine.surface import Landscape
from lab.views.convergence.curves import Curve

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
        self.marks: list[str] = []
        floor = FLOOR
        if measure == "excess":
            self.exact, floor = self._excesses(study, component, runs)
        else:
            self.exact = {run.number: run.history[measure].to_numpy() for run in runs}
        self.curves = {
            number: np.maximum(values, floor)
            for number, values in self.exact.items()
            if np.isfinite(values).any()
        }
        self.levels = {
            run.number: max(run.result[measure], floor)
            for run in runs
            if not len(run.history) and np.isfinite(run.result.get(measure, np.nan))
        }

        drawn: Array = np.hstack([np.nan, *self.curves.values(), *self.levels.values()])
        drawn = drawn[np.isfinite(drawn)] if np.isfinite(drawn).any() else np.ones(1)
        # A run that blows up must not flatten the others.
        starts = [values[0] for values in self.curves.values() if np.isfinite(values[0])]
        top = min(drawn.max(), 1e6 * max([1e6 * floor, *starts])) if measure == "excess" else 1
        top = max(top, min(drawn.max(), 1e6))
        self.limits = min(drawn.min(), top / 100) / 5, 4 * top
        if drawn.min() <= floor:
            self.marks.append(f"Anything below {floor:.0e} is drawn at that level.")
        if drawn.max() > top:
            self.curves = {number: np.minimum(curve, top) for number, curve in self.curves.items()}
            self.marks.append(f"Anything above {top:.0e} is drawn at that level.")

    def why_absent(self, run: Curve) -> str:
        if run.result["status"] == "error":
            return "stopped with an error"
        if self._measure == "excess":
            return "no objective"
        return "no answer" if np.isnan(run.result["angle_error_rad"]) else "direct"

    def _excesses(
        self, study: Study, component: int, runs: list[Curve]
    ) -> tuple[dict[int, Array], float]:
        """Each optimiser's excess, and the level below which rounding hides it."""
        minima: dict[int, float] = {}
        lowest_seen: dict[tuple[str, int], float] = {}  # by objective and trial
        for run in runs:
            if run.objective is not None and len(run.history):
                landscape = Landscape(study.problem_of(run.row), run.objective, component)
                minima[run.number] = landscape.at_eigenvector(0, landscape.best_length)
                key = (run.objective.name, run.result["trial"])
                seen = run.history["objective_value"].min()
                lowest_seen[key] = np.fmin(lowest_seen.get(key, np.nan), seen)
        if not minima:
            raise InputError(
                "The excess is that of an objective, so it needs an optimiser such as "
                "gradient_descent. For other solvers, use measure: residual.",
                ("measure",),
            )

        excesses, sizes = {}, []
        for run in runs:
            if run.objective is None or run.number not in minima:
                continue
            minimum = minima[run.number]
            if np.isnan(minimum):
                minimum = lowest_seen[run.objective.name, run.result["trial"]]
                self.marks.append(f"For {run.objective.name}, the least is the lowest value seen.")
            values = run.history["objective_value"].to_numpy()
            excesses[run.number] = values - minimum
            sizes.append(np.fmax(abs(minimum), abs(values[0])))
        return excesses, 10.0 ** np.floor(np.log10(np.nanmin(sizes) * FLOOR or FLOOR))
