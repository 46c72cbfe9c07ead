"""The student's iteration beside the assignment's solvers, on one problem that they all share."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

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
from lab.engine.rates.fitting import measured_rate
from lab.report import style
from lab.report.page import Section

RATIO, VARIABLES, STEPS, FLOOR = 0.85, 10, 300, 1e-9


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


@dataclass(frozen=True, eq=False)
class Run:
    label: str
    steps: Array
    errors: Array
    rate: float


def rate_in_words(errors: Array) -> str:
    rate = _yours(errors).rate
    if not rate > 0:
        return "Your error does not fall far enough at a steady pace for a rate to be measured."
    return f"Your error shrinks by a factor of {rate:.4g} a step."


def race_section(assignment: Assignment, errors: Array) -> Section:
    rivals = tuple(
        _rival(label, assignment.solver(name) if names_a_file(name) else name, json.dumps(options))
        for label, (name, options) in assignment.rivals.items()
    )
    runs = [_yours(errors), *rivals]
    table = {
        "solver": [run.label for run in runs],
        "steps run": [int(run.steps[-1]) for run in runs],
        "last angle (rad)": [run.errors[-1] for run in runs],
        "measured rate": np.round([run.rate for run in runs], 4),
    }
    caption = (
        f"Every solver starts from the same vector, on {VARIABLES} variables with λ₂/λ₁ = {RATIO}, "
        f"for at most {STEPS} steps. A lower rate is faster. Speed earns no marks."
    )
    picture = _plot_of(rivals)(runs[0])
    title = "Your solver beside the others"
    return Section(title, [caption], picture, as_columns(table), bullets=[rate_in_words(errors)])


def _yours(errors: Array) -> Run:
    steps = np.arange(len(errors))
    return Run("yours", steps, errors, measured_rate(steps, errors) if len(errors) > 1 else np.nan)


@cache
def _rival(label: str, solver: Any, options: str) -> Run:
    problem, start = _track()
    fit = solve(problem, solver, start=start, **json.loads(options) | {"max_steps": STEPS})
    steps, errors = (np.asarray(fit.history[name]) for name in ("step", "angle_error_rad"))
    return Run(label, steps, errors, fit.summary["measured_rate"][0])


@lru_cache(maxsize=4)
def _plot_of(rivals: tuple[Run, ...]) -> Callable[[Run], bytes]:
    """Draws all that the class shares, once. The function then adds one student's curve."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from PIL import Image

    from lab.report.canvas import DPI, LabFigure, png_bytes, styled

    with styled():
        figure = LabFigure(figsize=(8, 3.6), dpi=DPI)
        axes = figure.add_subplot()
        # A broad, pale band, so that a solver which it equals still shows.
        (band,) = axes.plot([], [], label="yours", color=style.GREY, linewidth=7, alpha=0.45)
        for place, run in enumerate(rivals):
            label = style.shorten(run.label, 18)
            axes.plot(
                run.steps,
                np.maximum(run.errors, FLOOR / 10),
                label=label,
                **style.line_style(place),
            )
        axes.set(xlabel="step", ylabel="angle to PC1 (rad)", xlim=(0, STEPS), ylim=(FLOOR, 3))
        style.log_axis(axes, "y")
        axes.grid(True)
        style.legend_beside(axes)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    background = canvas.copy_from_bbox(figure.bbox)

    def with_yours(run: Run) -> bytes:
        canvas.restore_region(background)
        band.set_data(run.steps, np.maximum(run.errors, FLOOR / 10))
        axes.draw_artist(band)
        return png_bytes(Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB"))

    return with_yours
