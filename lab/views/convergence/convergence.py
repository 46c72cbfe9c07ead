from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from lab.core.arrays import Array
from lab.core.errors import unknown
from lab.core.options import Count
from lab.engine.study import Study
from lab.report.style import bolder, legend_beside, log_axis, note, shorten
from lab.views.convergence.curves import (
    COST_NAMES,
    Cost,
    Curve,
    cost_of,
    cross_mark,
    curve_table,
    curves,
    is_counted,
    setting_text,
    step_axis,
    why_uncounted,
)
from lab.views.convergence.errors import Error, Errors
from lab.views.registry import Drawing, view
from lab.views.symbols import Symbol, legend_entries, sentences

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import FigureBase

SQUASHED = 25  # a run this many times shorter than the longest is too steep to read beside it
MAX_PLOTS = 3
TITLES = {1: [""], 2: ["Short runs", "Long runs"], 3: ["Short runs", "Longer", "Longest"]}

RATE = Symbol(
    "theory's rate",
    "A thin line has the slope that theory predicts.",
    {"linewidth": 1, "linestyle": "-", "zorder": 3},
)
BOUND = Symbol(
    "theory's bound",
    "A dotted line is theory's bound, counted from the start.",
    {"linewidth": 1.2, "linestyle": (0, (1, 2)), "zorder": 3},
)


@dataclass(frozen=True)
class Plot:
    runs: list[Curve]
    cost: Cost
    title: str = ""
    log_x: bool | None = False


@view("The error as the solvers run")
def convergence(
    study: Study,
    *,
    measure: Error = "angle_error_rad",
    against: Cost = "steps",
    component: Count = 1,
    log_x: bool | None = None,
    theory: bool = True,
    solvers: list[str] | None = None,
) -> Drawing:
    """Each run's error on a log scale. Fast and slow runs get a linear axis each."""
    for label in solvers or []:
        if label not in study.palette:
            raise unknown("solver", label, study.palette, ("solvers",))
    runs = [r for r in curves(study, component) if not solvers or r.result["solver"] in solvers]
    errors = Errors(study, measure, component, runs)
    stepping = [run for run in runs if run.number in errors.curves]
    direct = [run for run in runs if run.number in errors.levels]
    absent = [run for run in runs if run.number not in errors.curves | errors.levels]
    counted = [run for run in stepping if is_counted(run.history, against)]
    uncounted = [run for run in stepping if not is_counted(run.history, against)]

    plots = _by_length(counted, against, log_x) if counted or not uncounted else []
    if uncounted:
        plots.append(Plot(uncounted, "steps", f"{against.capitalize()} not counted", log_x))
    predictions = {
        run.number: prediction
        for run in stepping
        if theory and measure == "angle_error_rad" and (prediction := _prediction(run))
    }
    symbols = [symbol for symbol, _ in predictions.values()]

    def draw_plot(axes: Axes, plot: Plot) -> list[Artist]:
        handles: list[Artist] = []
        for run in plot.runs:
            x = cost_of(run.history, plot.cost)
            line = run.draw(axes, x, errors.curves[run.number])
            handles.append(line)
            if run.number in predictions:
                symbol, predicted = predictions[run.number]
                axes.plot(x, predicted, color=bolder(str(line.get_color())), **symbol.look)
        for order, run in enumerate(direct):
            # Direct solvers often coincide, so their dashes take turns.
            dashes = (4 * order, (4, 4 * len(direct) - 3))
            axes.axhline(errors.levels[run.number], color=run.style["color"], ls=dashes)
        axes.set(ylim=errors.limits, ylabel=errors.name, title=plot.title)
        log_axis(axes, "y")
        ends = [cost_of(run.history, plot.cost)[-1] for run in plot.runs]
        step_axis(axes, ends, COST_NAMES[plot.cost], plot.log_x)
        axes.grid(True)
        return handles

    def draw(panel: FigureBase) -> None:
        shown, unseen = plots, [f"{run.name} ({errors.why_absent(run)})" for run in absent]
        if len(plots) > 1 and getattr(panel, "has_one_axes", False):  # a user asked for one plot
            shown = [Plot(counted, against, log_x=log_x)]
            unseen += [f"{run.name} ({against} not counted)" for run in uncounted]
        grid = panel.subplots(1, len(shown), squeeze=False)[0]
        handles = [h for axes, plot in zip(grid, shown, strict=True) for h in draw_plot(axes, plot)]
        last = grid[-1]
        for run in direct:
            handles += last.plot([], [], "--", c=run.style["color"], label=f"{run.name} (direct)")
        handles += [note(last, text) for text in unseen]
        legend_beside(last, [*handles, *legend_entries(last, symbols)])
        if setting := _setting(study, stepping):
            grid[0].set_title(": ".join(filter(None, [setting, shown[0].title])))

    table = curve_table(stepping, _columns(measure, against))
    if measure == "excess":
        table["excess"] = np.hstack([[], *(errors.exact[run.number] for run in stepping)])
    marks = [*_axis_marks(plots), *sentences(symbols), *cross_mark(stepping)]
    if direct:
        marks.append("Level dashes are the direct solvers.")
    findings = [why_uncounted((run.label for run in uncounted), against)]
    findings += [f"{run.label} has no curve: {errors.why_absent(run)}." for run in absent]
    return Drawing(
        table,
        draw,
        errors.reading,
        " ".join(filter(None, findings)),
        size=(9.0, 5.0) if len(plots) == 1 else (5.4 + 2.7 * len(plots), 4.7),
        marks=[*marks, *errors.marks],
    )


def _by_length(runs: list[Curve], cost: Cost, log_x: bool | None) -> list[Plot]:
    """Parts the runs at the widest gaps in their lengths, until none is squashed by another."""
    if log_x is not None:
        return [Plot(runs, cost, log_x=log_x)]
    lengths = np.array([cost_of(run.history, cost)[-1] for run in runs])
    # A run of a few steps reads well enough on an axis of a hundred.
    lengths = np.maximum(lengths, 100 / SQUASHED)
    groups = [np.unique(lengths)]
    while len(runs) > 1 and len(groups) < MAX_PLOTS:
        widest = int(np.argmax([group[-1] / group[0] for group in groups]))
        group = groups[widest]
        if group[-1] <= SQUASHED * group[0] * (1 + 1e-9):
            break
        groups[widest : widest + 1] = np.split(group, [np.diff(np.log(group)).argmax() + 1])
    return [
        Plot([run for run, n in zip(runs, lengths, strict=True) if n in group], cost, title)
        for group, title in zip(groups, TITLES[len(groups)], strict=True)
    ]


def _prediction(run: Curve) -> tuple[Symbol, Array] | None:
    """Theory's line, as far down as the run goes."""
    predicted = run.history["predicted_error_rad"].to_numpy()
    shown = predicted >= max(run.history["angle_error_rad"].min(), 1e-16) / 30
    if shown.sum() < 2 or not run.result["predicted_rate"] < 1:
        return None
    return BOUND if run.result["rate_is_bound"] else RATE, np.where(shown, predicted, np.nan)


def _axis_marks(plots: list[Plot]) -> list[str]:
    if not any(plot.runs for plot in plots):
        return []
    if plots[0].log_x:
        return ["The horizontal axis is logarithmic too, so a steady rate curves downwards."]
    marks = ["Where the error shrinks by the same factor at every step, its curve is straight."]
    if len(plots) > 1:
        marks.append("Each plot has its own horizontal scale.")
    return marks


def _setting(study: Study, runs: list[Curve]) -> str:
    """What all the curves of a sweep have in common: one setting, or one solver."""
    if not study.swept or not runs:
        return ""
    if len({run.result["trial"] for run in runs}) == 1:
        return shorten(setting_text(study, runs[0].result), 60)
    return shorten(runs[0].result["solver"])


def _columns(measure: Error, cost: Cost) -> list[str]:
    names = ["products", "angle_error_rad", "predicted_error_rad"]
    if cost == "evaluations":
        names += ["evaluations", "gradient_evaluations"]
    return [*names, "objective_value" if measure == "excess" else measure]
