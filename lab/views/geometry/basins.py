from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lab.core.arrays import Array
from lab.core.directions import angle_between, heading_degrees
from lab.core.errors import InputError
from lab.engine.study import Study
from lab.report.style import (
    COLOURS,
    GREY,
    Look,
    grid_shape,
    legend_below,
    log_axis,
    marker,
    short_names,
)
from lab.views.geometry.globe import Globe
from lab.views.geometry.plane import need_two_variables
from lab.views.registry import Drawing, view

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import FigureBase

NOWHERE, MAX_DRAWN = 0, 5000  # a run that settled on no eigenvector reaches component 0
READINGS = {
    "angle": "Each mark is one start, at its direction, and its height is the number of steps. "
    "Dotted lines are the directions of the components.",
    "globe": "Each mark is one start, on the near half of the sphere of directions, and a larger "
    "mark took more steps.",
    "apart": "Each mark is one start, at its angle from PC1; its height is the number of steps.",
}


@view("Which eigenvector each start reaches")
def basins(study: Study) -> Drawing:
    """A plot for each solver, from a sweep of the start or from repeats that vary it."""
    need_two_variables(study, "basins")
    table, starts = _runs(study)
    # Starts can be placed among the components only if every run had the same data.
    d, pc1 = study.problem.d, study.reference.components[0]
    one_cloud = starts is not None and not study.data_keys
    if starts is not None and one_cloud:
        apart = np.degrees(angle_between(starts, pc1))
        one_cloud = np.allclose(apart, table["degrees_from_pc1"], atol=1e-4)
    layout = "apart" if not one_cloud else "angle" if d == 2 else "globe"
    if starts is not None:
        table = table.assign(**{f"start_w{j + 1}": values for j, values in enumerate(starts.T)})
        table = table.assign(start_deg=heading_degrees(starts)) if d == 2 else table
    solvers = dict(list(table.groupby("solver", sort=False)))
    across, down = grid_shape(len(solvers))

    def draw(panel: FigureBase) -> None:
        grid, handles = panel.add_gridspec(down, across), []
        for place, (label, own) in enumerate(solvers.items()):
            axes = panel.add_subplot(grid[place])
            own = own.sample(MAX_DRAWN, random_state=0) if len(own) > MAX_DRAWN else own
            if layout == "globe":
                handles += _on_globe(axes, Globe(study), own, table["steps"].max())
            else:
                handles += _against_angle(axes, study, own, layout)
            axes.set_title(short_names(study.palette)[label], pad=20 if layout == "angle" else 6)
        legend_below(panel, sorted(handles, key=lambda handle: str(handle.get_label())))

    shares = table.groupby(["solver", "component"], sort=False)["steps"].agg(["size", "median"])
    shares = shares.set_axis(["starts", "median_steps"], axis=1).reset_index()
    shares.insert(
        3, "share", shares["starts"] / shares["solver"].map(table["solver"].value_counts())
    )
    order = np.lexsort((shares["component"], shares["solver"].factorize()[0]))
    shares = shares.iloc[order].reset_index(drop=True)
    shown = {
        "solver": shares["solver"],
        "reaches": shares["component"].map(_name),
        "starts": shares["starts"],
        "share": shares["share"].map("{:.1%}".format),
        "median steps": shares["median_steps"],
    }
    marks = [READINGS[layout]]
    if (table["component"] == NOWHERE).any():
        marks.append("A cross is a start that settled on no eigenvector.")
    findings = [f"Pooled over {key}." for key in study.swept if not key.startswith("start")]
    if max(map(len, solvers.values())) > MAX_DRAWN:
        findings.append(f"A random {MAX_DRAWN:,} of a solver's starts are drawn.")
    return Drawing(
        table,
        draw,
        "The colour is the eigenvector on which the run ended.",
        " ".join(findings),
        size=(7.0, 5.2) if len(solvers) == 1 else (4.6 * across, 4.0 * down + 0.5),
        shown=shown,
        extra_tables={"shares": shares},
        marks=marks,
    )


def _runs(study: Study) -> tuple[pd.DataFrame, Array | None]:
    """A row for each run that took steps; and its start, if there are few variables."""
    paths = study.trajectories
    first = paths[(paths["step"] == 0) & (paths["component"] == 1)]
    ends = study.summary[study.summary["component"] == 1].set_index("run").loc[first["run"]]
    if not len(ends) or ends["trial"].nunique() < 2:
        raise InputError(
            "The view basins needs an iterative solver and many starts. Add "
            "repeats: {count: 300, vary: start}, or for two variables "
            "sweep: {start.angle_deg: {from: 0, to: 180, count: 181}}."
        )
    settled = (ends["status"] == "converged") | ends["verdict"].isin(["agrees", "wrong_component"])
    reached = ends["nearest_component"].where(ends["verdict"] != "agrees", 1)
    table = ends[["solver", *study.swept, "steps"]].assign(
        component=reached.where(settled, NOWHERE).astype(int),
        degrees_from_pc1=np.degrees(first["angle_error_rad"].to_numpy()),
    )
    d, same_size = study.problem.d, "data.d" not in study.swept
    starts = first[[f"w{j + 1}" for j in range(d)]].to_numpy() if d <= 3 and same_size else None
    return table.reset_index(), starts


def _name(component: int) -> str:
    return "none" if component == NOWHERE else f"PC{component}"


def _scatter(axes: Axes, own: pd.DataFrame, points: Array, areas: Array) -> list[Artist]:
    handles: list[Artist] = []
    for component in np.unique(own["component"]):
        look: Look = {
            "color": COLOURS[(component - 1) % len(COLOURS)],
            "marker": marker(component - 1),
        }
        look = {"color": GREY, "marker": "x"} if component == NOWHERE else look
        rows = (own["component"] == component).to_numpy()
        width = 1.2 if component == NOWHERE else 0
        axes.scatter(
            points[rows, 0], points[rows, 1], areas[rows], linewidths=width, zorder=2.2, **look
        )
        handles += axes.plot([], [], linestyle="", label=f"reaches {_name(component)}", **look)
    return handles


def _on_globe(axes: Axes, globe: Globe, own: pd.DataFrame, most_steps: int) -> list[Artist]:
    globe.draw(axes, ["PC1", "PC2", "PC3"])
    points = globe.project(own[["start_w1", "start_w2", "start_w3"]].to_numpy())
    effort = np.log1p(own["steps"].to_numpy()) / np.log1p(max(most_steps, 1))
    return _scatter(axes, own, points, min(1100 / len(own) ** 0.5, 90) * (0.15 + effort**2))


def _against_angle(axes: Axes, study: Study, own: pd.DataFrame, layout: str) -> list[Artist]:
    x = own["start_deg" if layout == "angle" else "degrees_from_pc1"].to_numpy()
    steps = own["steps"].to_numpy()
    is_log = steps.min() > 0 and steps.max() > 50 * steps.min()
    areas = np.full(len(own), np.clip(300 / len(own) ** 0.5, 5, 40))
    handles = _scatter(axes, own, np.column_stack([x, steps]), areas)
    if is_log:
        log_axis(axes, "y")
    else:
        axes.locator_params(axis="y", integer=True, min_n_ticks=1)
    end = 180 if layout == "angle" else 90
    ticks = range(0, end + 1, 30)
    axes.set_xticks(ticks, [f"{tick}°" for tick in ticks])
    name = "direction of the start" if layout == "angle" else "angle from the start to PC1"
    axes.set(xlabel=name, ylabel="steps", xlim=(-0.02 * end, 1.02 * end))
    if layout == "angle":
        for number, angle in enumerate(heading_degrees(study.reference.components), 1):
            axes.axvline(angle, color=GREY, linewidth=1, linestyle=":")
            axes.text(angle, 1.01, f"PC{number}", ha="center", transform=axes.get_xaxis_transform())
    return handles
