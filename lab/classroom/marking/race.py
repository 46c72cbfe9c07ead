"""The student's iteration beside the built-in solvers, on one problem that all of them share."""

from __future__ import annotations

import json
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from lab.classroom.assignment import Assignment
from lab.classroom.child.values import as_numbers
from lab.classroom.marking.isolation import Probe, Reply
from lab.core.arrays import Array, as_columns
from lab.core.directions import angle_between, unit
from lab.core.problem import Problem
from lab.core.user_code import names_a_file
from lab.data.sets import load_data_set
from lab.engine.fit import solve
from lab.engine.rates import measured_rate
from lab.report import style
from lab.views.registry import Drawing

if TYPE_CHECKING:
    from matplotlib.figure import FigureBase

RATIO, VARIABLES, STEPS, FLOOR = 0.85, 10, 300, 1e-9
YOURS = "yours"


@cache
def _track() -> tuple[Problem, Array]:
    rng = np.random.default_rng(0)
    problem = Problem(load_data_set("spectrum", rng, d=VARIABLES, ratio=RATIO).values)
    return problem, unit(np.linalg.eigh(problem.covariance)[1].sum(axis=1))


def race_probe() -> Probe:
    problem, start = _track()
    return Probe(
        "the plotted problem",
        {"S": problem.covariance, "w": start},
        steps=STEPS,
        until_at_rest=True,
    )


@np.errstate(all="ignore")
def race_errors(reply: Reply) -> Array | None:
    """The angle to PC1 at each step, for as long as the vectors have a direction."""
    problem, start = _track()
    path = as_numbers(reply.value)
    if not reply.iterated or path is None or path.shape[1:] != start.shape or not len(path):
        return None
    errors = angle_between(np.vstack([start, path]), np.linalg.eigh(problem.covariance)[1][:, -1])
    return np.asarray(errors[np.isfinite(np.cumsum(errors))])


@cache
def _rival(solver: Any, options: str) -> tuple[Array, Array, float]:
    problem, start = _track()
    fit = solve(problem, solver, start=start, **json.loads(options) | {"max_steps": STEPS})
    return fit.history["step"], fit.history["angle_error_rad"], fit.summary["measured_rate"][0]


def race(assignment: Assignment, errors: Array) -> Drawing:
    steps = np.arange(len(errors))
    runs = {YOURS: (steps, errors, measured_rate(steps, errors) if len(errors) > 1 else np.nan)}
    for label, (name, options) in assignment.rivals.items():
        runs.setdefault(
            label,
            _rival(assignment.solver(name) if names_a_file(name) else name, json.dumps(options)),
        )

    def draw(figure: FigureBase) -> None:
        axes = figure.add_subplot()
        for place, (label, (x, y, rate)) in enumerate(runs.items()):
            look = style.line_style(place - 1)
            if label == YOURS:  # a broad band, so that it shows under a solver that it equals
                look = {"color": style.GREY, "linewidth": 7, "alpha": 0.55}
            legend = f"{style.shorten(label, 18)}, rate {rate:.3f}" if rate > 0 else label
            axes.plot(x, np.maximum(y, FLOOR / 10), label=legend, **look)
        axes.set(xlabel="step", ylabel="angle to PC1 (rad)", ylim=(FLOOR, 3))
        style.log_axis(axes, "y")
        axes.grid(True)
        style.legend_beside(axes)

    table = {
        "solver": list(runs),
        "steps run": [int(x[-1]) for x, _, _ in runs.values()],
        "last angle (rad)": [y[-1] for _, y, _ in runs.values()],
        "measured rate": np.round([rate for _, _, rate in runs.values()], 4),
    }
    rate = runs[YOURS][2]
    finding = f"Your error shrinks by a factor of {rate:.4g} a step."
    if not rate > 0:
        finding = "Your error does not shrink by a steady factor, so it has no rate."
    reading = (
        f"Every solver starts from the same vector, on {VARIABLES} variables with λ₂/λ₁ = {RATIO}, "
        f"for at most {STEPS} steps. A lower rate is faster. Speed earns no marks."
    )
    return Drawing(None, draw, reading, finding, size=(9, 4), shown=as_columns(table))
