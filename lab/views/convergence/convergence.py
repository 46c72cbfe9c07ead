from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from lab.core.arrays import Array
from lab.core.errors import unknown
from lab.core.options import Count
from lab.engine.study import Study
from lab.report.style import is_one_axes, legend_beside, log_axis, note, shorten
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
    "A pale stripe has the slope that theory predicts.",
    {"linewidth": 8, "alpha": 0.2, "zorder": 1.9},  # a thin line would hide in a curve that fits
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
    runs = [r for r in curves(study, component) if not solvers or r.solver in solvers]
    errors = Errors(study, measure, component, runs)
    chart = Chart(study, runs, errors, against, log_x, theory and measure == "angle_error_rad")

    table = curve_table(chart.stepping, _columns(measure, against))
    if measure == "excess":
        table["excess"] = np.hstack([[], *(errors.exact[run.number] for run in chart.stepping)])
    return Drawing(
        table,
        chart.draw,
        errors.reading,
        chart.finding,
        size=(9.0, 5.0) if len(chart.plots) == 1 else (5.4 + 2.7 * len(chart.plots), 4.7),
        marks=[*chart.marks, *errors.marks],
        shares_scales=True,
    )


class Chart:
    """Sorts the runs by how each can be drawn. The figure and its caption both follow from that."""

    def __init__(
        self,
        study: Study,
        runs: list[Curve],
        errors: Errors,
        cost: Cost,
        log_x: bool | None,
        with_theory: bool,
    ) -> None:
        self.errors, self.cost, self.log_x = errors, cost, log_x
        self.stepping = [run for run in runs if run.number in errors.curves]
        self.direct = [run for run in runs if run.number in errors.levels]
        self.absent = [run for run in runs if run.number not in errors.curves | errors.levels]
        self.counted = [run for run in self.stepping if is_counted(run.history, cost)]
        self.uncounted = [run for run in self.stepping if not is_counted(run.history, cost)]
        self.setting = _setting(study, self.stepping)
        self.predictions = _predictions(self.stepping) if with_theory else {}
        self.plots = self._plots()

    @property
    def marks(self) -> list[str]:
        symbols = (symbol for symbol, _ in self.predictions.values())
        levels = ["Level dashes are the direct solvers."] if self.direct else []
        return [*_axis_marks(self.plots), *sentences(symbols), *cross_mark(self.stepping), *levels]

    @property
    def finding(self) -> str:
        found = [why_uncounted((run.solver for run in self.uncounted), self.cost)]
        if self.absent:
            reasons = (f"{run.solver} ({self.errors.why_absent(run)})" for run in self.absent)
            found.append(f"There is no curve for {', '.join(dict.fromkeys(reasons))}.")
        return " ".join(filter(None, found))

    def draw(self, panel: FigureBase) -> None:
        plots = self.plots
        unseen = [f"{run.name} ({self.errors.why_absent(run)})" for run in self.absent]
        if len(plots) > 1 and is_one_axes(panel):
            plots = [Plot(self.counted, self.cost, log_x=self.log_x)]
            unseen += [f"{run.name} ({self.cost} not counted)" for run in self.uncounted]
        grid, handles = panel.subplots(1, len(plots), squeeze=False)[0], []
        for axes, plot in zip(grid, plots, strict=True):
            handles += self._draw_plot(axes, plot)

        last = grid[-1]
        for run in self.direct:
            label = f"{run.name} (direct{f', {run.trouble}' if run.failed else ''})"
            handles += last.plot([], [], "--", color=run.style["color"], label=label)
        handles += [note(last, text) for text in unseen]
        handles += legend_entries(last, (symbol for symbol, _ in self.predictions.values()))
        legend_beside(last, handles)

    def _plots(self) -> list[Plot]:
        if not self.uncounted:
            return _by_length(self.counted, self.cost, self.log_x)
        apart = Plot(self.uncounted, "steps", f"{self.cost.capitalize()} not counted", self.log_x)
        return (
            [*_by_length(self.counted, self.cost, self.log_x), apart] if self.counted else [apart]
        )

    def _draw_plot(self, axes: Axes, plot: Plot) -> list[Artist]:
        handles: list[Artist] = []
        ends = [cost_of(run.history, plot.cost)[-1] for run in plot.runs]
        for run in plot.runs:
            x = cost_of(run.history, plot.cost)
            line = run.draw(axes, x, self.errors.curves[run.number])
            if run.number in self.predictions:
                symbol, predicted = self.predictions[run.number]
                axes.plot(x, predicted, color=line.get_color(), **symbol.look)
            handles.append(line)
        for order, run in enumerate(self.direct):
            # Direct solvers often coincide, so their dashes take turns.
            dashes = (4 * order, (4, 4 * len(self.direct) - 3))
            axes.axhline(self.errors.levels[run.number], color=run.style["color"], ls=dashes)
        if title := "\n".join(filter(None, [self.setting, plot.title])):
            axes.set_title(title)
        axes.set(ylim=self.errors.limits, ylabel=self.errors.name)
        log_axis(axes, "y")
        step_axis(axes, ends, COST_NAMES[plot.cost], plot.log_x)
        axes.grid(True)
        return handles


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


def _predictions(runs: list[Curve]) -> dict[int, tuple[Symbol, Array]]:
    """Theory's line for each run that has one, as far down as the run goes."""
    lines = {}
    for run in runs:
        predicted = run.history["predicted_error_rad"].to_numpy()
        shown = predicted >= max(run.history["angle_error_rad"].min(), 1e-16) / 30
        if shown.sum() > 1 and run.result["predicted_rate"] < 1:
            symbol = BOUND if run.result["rate_is_bound"] else RATE
            lines[run.number] = symbol, np.where(shown, predicted, np.nan)
    return lines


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
    return shorten(runs[0].solver)


def _columns(measure: Error, cost: Cost) -> list[str]:
    names = ["products", "angle_error_rad", "predicted_error_rad"]
    if cost == "evaluations":
        names += ["evaluations", "gradient_evaluations"]
    return [*names, "objective_value" if measure == "excess" else measure]
