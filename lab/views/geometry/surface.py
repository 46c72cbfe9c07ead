from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lab.core.errors import InputError
from lab.engine.study import Study
from lab.objectives.common.choice import DEFAULT_OBJECTIVE, ObjectiveChoice
from lab.report.style import Look, grid_shape, ink, legend_below, paper, shorten
from lab.report.tables import stacked
from lab.views.convergence.curves import Curve, cross_mark, curve_of
from lab.views.geometry.plane import need_two_variables
from lab.views.geometry.terrain import Flat, Round, Terrain
from lab.views.registry import Drawing, view

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import FigureBase

MAX_SURFACES, DOTTED_STEPS = 12, 11
PATHS = "Each path sets out from the star, and has dots on its first steps."


@view("The objective's surface, and each solver's path")
def surface(study: Study, *, sphere: bool | None = None) -> Drawing:
    """A plot for each objective that is minimised. Three variables are drawn on a sphere."""
    need_two_variables(study, "surface")
    if sphere and study.problem.d != 3:
        raise InputError(f"A sphere needs three variables, not {study.problem.d}.", ("sphere",))
    shape = Round if study.problem.d == 3 and sphere is not False else Flat
    groups = runs_by_objective(study)
    names = list(groups)[:MAX_SURFACES]
    terrains: dict[str, Terrain] = {name: shape(study, *groups[name]) for name in names}
    across, down = grid_shape(len(terrains))
    is_plain = names == [DEFAULT_OBJECTIVE]

    def draw(panel: FigureBase) -> None:
        grid, paths, landmarks = panel.add_gridspec(down, across), [], []
        for place, (name, terrain) in enumerate(terrains.items()):
            axes = panel.add_subplot(grid[place])
            contours = terrain.shading.draw(axes, terrain.x, terrain.y)
            landmarks += [*terrain.draw_landmarks(axes), *_draw_starts(axes, terrain)]
            paths += _draw_paths(axes, terrain)
            terrain.shading.draw_bar(panel, axes, contours, "error 1/σ²" if is_plain else "")
            axes.set_title("" if is_plain else shorten(name, 40))
        legend_below(panel, [*paths, *landmarks])

    tables = [
        terrain.table | ({} if is_plain else {"objective": n, "value": terrain.shading.values})
        for n, terrain in terrains.items()
    ]
    drawn = [run for terrain in terrains.values() for run in terrain.runs]
    ending = [run for terrain in terrains.values() for run in terrain.finishers]
    marks = [sentence for terrain in terrains.values() for sentence in terrain.marks]
    return Drawing(
        stacked(tables),
        draw,
        "The shade is the objective's value: pale is low. The colour bar runs from the lowest "
        "value in the picture to the highest, in uneven steps.",
        " ".join(_findings(study, terrains, len(groups))),
        size=(6.9, 5.6) if len(terrains) == 1 else (4.9 * across, 3.9 * down + 0.5),
        marks=[*marks, *([PATHS] if drawn else []), *cross_mark(ending)],
    )


def runs_by_objective(study: Study) -> dict[str, tuple[ObjectiveChoice, list[Curve]]]:
    """The first trial's runs, and those that differ from them only in their objective.

    A solver with no objective of its own is shown on 1/σ².
    """
    summary = study.summary
    others = [key for key in study.swept if key.rpartition(".")[2] not in ("objective", "mu")]
    same = summary[[*others, "repeat"]].eq(summary[[*others, "repeat"]].iloc[0]).all(axis=1)
    default = ObjectiveChoice.of({})
    groups: dict[str, tuple[ObjectiveChoice, dict[str, Curve]]] = {}
    for row in summary.index[same & (summary["component"] == 1)]:
        run = curve_of(study, row)
        if len(run.history):
            objective = run.objective or default
            runs = groups.setdefault(_name(objective), (objective, {}))[1]
            runs.setdefault(run.label, run)
    found = {name: (objective, list(runs.values())) for name, (objective, runs) in groups.items()}
    return found or {default.name: (default, [])}


def _name(objective: ObjectiveChoice) -> str:
    given = {key: v for key, v in objective.options.items() if key != "h" and v is not None}
    texts = (f"{key} {v:g}" if isinstance(v, float) else f"{key} {v}" for key, v in given.items())
    return ", ".join([objective.name, *texts])


def _draw_paths(axes: Axes, terrain: Terrain) -> list[Artist]:
    handles: list[Artist] = []
    for run, path, steps in zip(terrain.runs, terrain.paths, terrain.steps, strict=True):
        # A run that failed where it began has its cross on top of the star.
        line = run.draw(axes, *path.T, zorder=6 if run.failed else 3, markevery=[len(path) - 1])
        axes.plot(*steps[1 : DOTTED_STEPS + 1].T, ".", color=line.get_color(), ms=8, zorder=3)
        handles.append(line)
    return handles


def _draw_starts(axes: Axes, terrain: Terrain) -> list[Artist]:
    if not terrain.runs:
        return []
    starts = np.array([steps[0] for steps in terrain.steps])
    look: Look = {"color": ink(), "markerfacecolor": paper(), "markersize": 15, "zorder": 5}
    return [*axes.plot(*starts.T, "*", label="start", **look)]


def _findings(study: Study, terrains: dict[str, Terrain], objectives: int) -> list[str]:
    found = []
    if gone := dict.fromkeys(label for each in terrains.values() for label in each.leavers):
        found.append(f"These paths leave the picture: {', '.join(gone)}.")
    guests = [run.label for t in terrains.values() for run in t.runs if run.objective is None]
    if guests and len(terrains) > 1:
        found.append(f"These have no objective, and are drawn on 1/σ²: {', '.join(guests)}.")
    if objectives > len(terrains):
        found.append(f"The first {len(terrains)} of {objectives:,} objectives are drawn.")
    if study.problem.unit != 1:
        found.append(f"The shades are those of the data divided by {study.problem.unit:.3g}.")
    return found
