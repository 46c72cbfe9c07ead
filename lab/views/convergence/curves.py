"""Which runs a figure draws as lines, and how each looks: shared by the views of trajectories."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from lab.core.arrays import Array
from lab.core.errors import InputError
from lab.engine.study import Study
from lab.report.cells import cell_text
from lab.report.style import Look, line_style, marker, shorten
from lab.report.tables import stacked

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

MAX_SWEEP_CURVES, MAX_POINTS = 9, 400


@dataclass(frozen=True)
class Curve:
    label: str
    place: int  # in the palette
    result: dict[str, Any]  # its row of the summary
    history: pd.DataFrame  # thinned to what a figure can show; empty for a direct solver

    @property
    def style(self) -> dict[str, Any]:
        return line_style(self.place)

    @property
    def failed(self) -> bool:
        return bool(self.result["verdict"] != "agrees")

    def draw(self, axes: Axes, x: Array, y: Array, **extra: Any) -> Any:
        """The line, with a mark at its end: a cross if the run went wrong."""
        trouble = self.result["verdict" if self.result["status"] == "converged" else "status"]
        label = shorten(self.label, 30) + (f" ({trouble})" if self.failed else "")
        end: Look = {
            "marker": "x" if self.failed else marker(self.place),
            "markevery": [len(x) - 1],
        }
        look: Look = {
            "markersize": 9 if self.failed else 7,
            "markeredgewidth": 2.5 if self.failed else 0,
        }
        look["clip_on"] = len(x) > 1  # a run that never moved is one mark, on the frame
        return axes.plot(x, y, label=label, **self.style | end | look | extra)[0]


def check_component(study: Study, component: int) -> None:
    if component > study.k:
        raise InputError(f"component is {component}, but k is only {study.k}.", ("component",))


def curves(study: Study, component: int = 1, first_trial: bool = False) -> list[Curve]:
    """Every run that gave an answer; of a sweep, only some from the first repeat."""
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
    for result in summary[chosen & summary["trial"].isin(trials)].to_dict("records"):
        history = study.history(result["run"], component)
        label, place = result["solver"], study.palette.index(result["solver"])
        if len(trials) > 1 and len(history):
            label = setting_text(study, result)
            place = len(study.palette) + sum(len(curve.history) > 0 for curve in found)
        elif result["trial"] != trials[0]:
            continue
        found.append(Curve(label, place, result, history.iloc[_thinned(len(history))]))
    return found


def setting_text(study: Study, result: dict[str, Any]) -> str:
    return ", ".join(f"{key.rpartition('.')[2]} {_brief(result[key])}" for key in study.swept)


def curve_table(drawn: list[Curve], names: list[str]) -> pd.DataFrame:
    keys = ["run", "solver", "component", "step", *names]
    return stacked(curve.history for curve in drawn).reindex(columns=keys)


def step_axis(axes: Axes, ends: list[float], log: bool | None) -> bool:
    """Label the axis of steps. It is logarithmic if a linear one would squash the short runs."""
    longest = max(ends, default=1)
    if log is None:
        log = longest > 100 and longest > 12 * min(end for end in ends if end)
    if log:
        axes.set_xscale("symlog", linthresh=1, linscale=0.3)
        ticks = [0, *(10**power for power in range(int(np.log10(max(longest, 1))) + 1))]
        axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
        axes.set_xticks([], minor=True)
    else:
        axes.locator_params(axis="x", integer=True, nbins=6)
        axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.set_xlim(0, max(longest, 1) * (1.4 if log else 1.04))
    return log


def _brief(value: Any) -> str:
    return f"{value:.3g}" if isinstance(value, float) else cell_text(value)


def _thinned(count: int) -> Array:
    if count <= MAX_POINTS:
        return np.arange(count)
    spaced = [
        np.geomspace(1, count - 1, MAX_POINTS // 2),
        np.linspace(0, count - 1, MAX_POINTS // 2),
    ]
    return np.unique(np.concatenate(spaced).round().astype(int))
