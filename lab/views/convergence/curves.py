"""Which runs a figure draws as lines, and how each looks: shared by the views of trajectories."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from numbers import Real
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from lab.core.arrays import Array
from lab.core.errors import InputError
from lab.engine.driver import find_components
from lab.engine.fit import Fit
from lab.engine.settings import Settings
from lab.engine.study import Study
from lab.objectives.common.choice import ObjectiveChoice
from lab.report.cells import cell_text
from lab.report.style import Look, line_style, marker, short_names, shorten
from lab.report.tables import stacked

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

MAX_SWEEP_CURVES, MAX_POINTS = 9, 400
FEW_STEPS = 8  # a run this short has a mark on every step

Cost = Literal["steps", "products", "evaluations"]
COST_NAMES = {
    "steps": "steps",
    "products": "products with S, or data passes",
    "evaluations": "evaluations of f and ∇f",
}


@dataclass(frozen=True)
class Curve:
    label: str
    place: int  # in the palette
    row: int  # of the summary
    result: dict[str, Any]  # what that row holds
    history: pd.DataFrame  # thinned to what a figure can show; empty for a direct solver
    settings: Settings
    short_label: str

    @property
    def number(self) -> int:
        return int(self.result["run"])

    @property
    def solver(self) -> str:
        """The solver's label. The curve's own may name a setting of a sweep instead."""
        return str(self.result["solver"])

    @property
    def objective(self) -> ObjectiveChoice | None:
        return self.settings.objective

    @property
    def step_size(self) -> float | None:
        """The step size, if the user fixed one."""
        given = self.settings.options.get("step_size")
        return float(given) if isinstance(given, Real) else None

    @property
    def style(self) -> dict[str, Any]:
        return line_style(self.place)

    @property
    def failed(self) -> bool:
        return bool(self.result["verdict"] != "agrees")

    @property
    def trouble(self) -> str:
        return str(self.result["verdict" if self.result["status"] == "converged" else "status"])

    @property
    def name(self) -> str:
        """The label as a figure shows it: with the step size, unless it gives that already."""
        name = self.short_label
        if self.step_size is None or {f"{self.step_size:{n}g}" for n in ("", ".3")} & _words(name):
            return name
        return f"{name}, step {self.step_size:.4g}"

    def draw(self, axes: Axes, x: Array, y: Array, **extra: Any) -> Line2D:
        """The line, with a mark at its end: a cross if the run went wrong."""
        drawable = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
        has_every_mark = self.result["steps"] <= FEW_STEPS and not self.failed
        place = _free_place(axes, self.place)
        look: Look = line_style(place) | {
            "label": self.name + (f" ({self.trouble})" if self.failed else ""),
            "marker": "x" if self.failed else marker(place),
            "markevery": list(drawable if has_every_mark else drawable[-1:]),
            "markersize": 9 if self.failed else 7,
            "markeredgewidth": 2.5 if self.failed else 0,
            "clip_on": len(x) > 1,  # a run that never moved is one mark, on the frame
        }
        return axes.plot(x, y, **look | extra)[0]


def _words(label: str) -> set[str]:
    return set(re.split(r"[\s=,()]", label))


def _free_place(axes: Axes, wanted: int) -> int:
    """A user's axes may hold a line of that look already, from another fit."""
    taken = {(line.get_color(), line.get_marker()) for line in axes.lines}
    return next(p for p in count(wanted) if (line_style(p)["color"], marker(p)) not in taken)


def check_component(study: Study, component: int) -> None:
    if component > study.k:
        raise InputError(f"component is {component}, but k is only {study.k}.", ("component",))


def curves(study: Study, component: int = 1, first_trial: bool = False) -> list[Curve]:
    """Every run that was tried; of a sweep, only some from the first repeat."""
    check_component(study, component)
    summary = study.summary
    chosen = (summary["component"] == component) & (summary["status"] != "skipped")
    chosen &= summary["trial" if first_trial else "repeat"] == 1
    trials = np.unique(summary["trial"][chosen])
    # Colour tells solvers apart, so only a lone solver can show several settings.
    alone = sum(settings.solver.kind != "direct" for settings in study.solvers.values()) == 1
    spread = np.linspace(0, 1, MAX_SWEEP_CURVES) if alone else np.array([0.5])
    if len(trials):
        trials = np.unique(trials[(spread * (len(trials) - 1)).round().astype(int)])

    found: list[Curve] = []
    for row in summary.index[chosen & summary["trial"].isin(trials)]:
        curve = curve_of(study, row)
        if len(trials) > 1 and len(curve.history):
            place = len(study.palette) + sum(len(each.history) > 0 for each in found)
            label = setting_text(study, curve.result)
            found.append(replace(curve, label=label, short_label=shorten(label, 44), place=place))
        elif curve.result["trial"] == trials[0]:
            found.append(curve)
    return found


def curve_of(study: Study, row: int) -> Curve:
    """The run and component in this row of the summary."""
    result = study.summary.loc[row].to_dict()
    history = study.history(result["run"], result["component"])
    label, thinned = result["solver"], history.iloc[_thinned(len(history))]
    place, short_label = study.palette.index(label), short_names(study.palette, 30)[label]
    return Curve(label, place, row, result, thinned, study.settings_of(row), short_label)


def every_step(study: Study, run: Curve) -> pd.DataFrame:
    """The run's whole history. A large job records only some steps, so there it is run again."""
    history = study.history(run.number, run.result["component"])
    if len(history) > history["step"].iloc[-1] or study.run_of is None:
        return history
    again = Fit(find_components([study.run_of(run.row)])).trajectory
    return again[again["component"] == run.result["component"]]


def setting_text(study: Study, result: dict[str, Any]) -> str:
    return ", ".join(f"{key.rpartition('.')[2]} {_brief(result[key])}" for key in study.swept)


def first_trial_mark(study: Study) -> list[str]:
    """The caption's sentence for a view that draws only the first trial of a sweep."""
    if study.trials == 1:
        return []
    setting = setting_text(study, study.summary.iloc[0].to_dict())
    return [
        f"This is the first of {study.trials:,} trials{f', with {setting}' if setting else ''}."
    ]


def cost_of(history: pd.DataFrame, cost: Cost) -> Array:
    """The work done by each recorded step. NaN, where it could not be counted."""
    columns = {
        "steps": ["step"],
        "products": ["products"],
        "evaluations": ["evaluations", "gradient_evaluations"],
    }
    return np.asarray(history.reindex(columns=columns[cost]).to_numpy(float).sum(axis=1))


def is_counted(history: pd.DataFrame, cost: Cost) -> bool:
    return bool(len(history) and np.isfinite(cost_of(history, cost)[-1]))


def why_uncounted(labels: Iterable[str], cost: str) -> str:
    """The sentence for a figure's findings, or nothing if there are no such solvers."""
    names = ", ".join(dict.fromkeys(labels))
    if not names:
        return ""
    if cost == "evaluations":
        return f"Only an optimiser evaluates an objective, so there is no count for {names}."
    return f"The work of {names} could not be counted in products with S."


def cross_mark(drawn: Sequence[Curve]) -> list[str]:
    """The caption's sentence on crosses, if one of these curves has one."""
    failed = any(curve.failed for curve in drawn)
    return ["A cross ends a run that does not agree with the SVD."] if failed else []


def curve_table(drawn: list[Curve], names: list[str]) -> pd.DataFrame:
    keys = ["run", "solver", "component", "step", *names]
    return stacked(curve.history for curve in drawn).reindex(columns=list(dict.fromkeys(keys)))


def step_axis(axes: Axes, ends: list[float], name: str, log: bool | None) -> None:
    """Label the axis of steps. Left to choose, it is logarithmic where short runs need that."""
    longest = max([1, *ends])
    if log is None:
        log = longest > 100 and longest > 12 * min(end for end in ends if end)
    if log:
        axes.set_xscale("symlog", linthresh=1, linscale=0.3)
        ticks = [0, *(10**power for power in range(int(np.log10(longest)) + 1))]
        axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
        axes.set_xticks([], minor=True)
    else:
        axes.locator_params(axis="x", integer=True, nbins=6 if longest < 2000 else 4)
        axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.set_xlim(0, longest * (1.4 if log else 1.04))
    axes.set_xlabel(name + (" (log scale)" if log else ""))


def _brief(value: Any) -> str:
    return f"{value:.3g}" if isinstance(value, float) else cell_text(value)


def _thinned(length: int) -> Array:
    if length <= MAX_POINTS:
        return np.arange(length)
    spaced = [
        np.geomspace(1, length - 1, MAX_POINTS // 2),
        np.linspace(0, length - 1, MAX_POINTS // 2),
    ]
    return np.unique(np.concatenate(spaced).round().astype(int))
