from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lab.core.arrays import Array
from lab.core.directions import fix_signs, unit
from lab.core.errors import InputError, unknown
from lab.engine.plane import directions_at
from lab.engine.study import Study
from lab.report.style import BLUE, GREEN, ORANGE, ink, legend_below, shorten
from lab.report.tables import as_frame
from lab.views.components.matrices import check_side
from lab.views.geometry.plane import Cloud, draw_line, draw_points, frame, need_two_variables
from lab.views.registry import Drawing, view

if TYPE_CHECKING:
    from matplotlib.figure import FigureBase

ALONG = {"PC1": "pc1", "Fisher's direction": "fisher", "distance from the mean": "distance"}


@view("Does PC1 tell the classes apart?")
def separation(study: Study, *, label: str | None = None, group: str | None = None) -> Drawing:
    """One class against the rest, along PC1, Fisher's direction and the radius."""
    need_two_variables(study, "separation")
    check_side(study.problem.d, "separation")
    members, classes = _classes(study, label, group)
    X, seen = study.problem.centred * study.problem.unit, Cloud.of(study)
    pcs, fisher = study.reference.components[:2], fisher_direction(study.problem.centred, members)
    scores = dict(zip(ALONG, (X @ pcs[0], X @ fisher, np.linalg.norm(X, axis=1)), strict=True))
    accuracy = {name: best_cut(values, members) for name, values in scores.items()}
    if study.problem.d == 2:
        swept = directions_at(np.arange(0, 180, 0.5))
        tried = [accuracy["PC1"], accuracy["Fisher's direction"]]
        accuracy["best line"] = max(*tried, *(best_cut(X @ w, members) for w in swept))

    def draw(panel: FigureBase) -> None:
        grid = panel.add_gridspec(len(scores), 2, width_ratios=[1, 1.15])
        cloud = panel.add_subplot(grid[:, 0])
        frame(cloud, seen.points, seen.names, flattest=1)
        sides = ((members, BLUE, classes[0]), (~members, ORANGE, classes[1]))
        handles = [
            draw_points(cloud, seen.points[rows[seen.rows]], color=colour, label=name, markersize=4)
            for rows, colour, name in sides
        ]
        in_plane = fisher if study.problem.d == 2 else pcs @ fisher
        handles += [
            draw_line(cloud, seen.mean, seen.directions[0], color=ink(), label="PC1"),
            draw_line(cloud, seen.mean, in_plane, color=GREEN, ls="--", label="Fisher's direction"),
        ]
        for row, (name, values) in enumerate(scores.items()):
            axes = panel.add_subplot(grid[row, 1])
            margin = 0.02 * np.abs(values).max() or 1  # every point may be at one distance
            edges = np.linspace(values.min() - margin, values.max() + margin, 37)
            for rows, colour, _ in sides:
                axes.stairs(
                    np.histogram(values[rows], edges)[0], edges, fill=True, fc=colour, alpha=0.7
                )
            axes.set_title(f"{name[0].upper()}{name[1:]}: {accuracy[name]:.0%} right", loc="left")
            axes.set_yticks([])
            axes.spines["left"].set_visible(False)
        legend_below(panel, handles)

    points = {"row": np.arange(1, len(X) + 1), "class": np.where(members, *classes)}
    points |= {ALONG[name]: values for name, values in scores.items()}
    cuts = ", ".join(f"{name} {share:.1%}" for name, share in accuracy.items())
    return Drawing(
        {"along": list(accuracy), "accuracy": list(accuracy.values())},
        draw,
        "The two lines are directions to project the points on, and are not cuts. Each histogram "
        "reduces a point to one number. Its heading is the share of a class that the best single "
        "cut puts on the right side, averaged over the two; 50% is a coin toss. Fisher's direction "
        "is chosen with the labels, which PCA never sees.",
        f"The best cuts get right: {cuts}. {seen.sampling}".strip(),
        size=(10.5, 5.1),
        marks=["The best line is the best of all directions."] if "best line" in accuracy else [],
        extra_tables={"scores": as_frame(points).iloc[seen.rows]},
    )


def fisher_direction(X: Array, members: Array) -> Array:
    """Solves (scatter within the classes)·w = the difference of their means."""
    means = X[members].mean(axis=0), X[~members].mean(axis=0)
    # The total scatter gives the same direction, and copes with classes that have no width.
    w = np.linalg.lstsq(X.T @ X, means[0] - means[1])[0]
    if not w.any():
        raise InputError("The two classes have the same mean, so Fisher's direction is undefined.")
    return fix_signs(unit(w))


def best_cut(values: Array, members: Array) -> float:
    """The balanced accuracy of the best threshold, with either class above it."""
    order = np.argsort(values)
    lead = np.cumsum(np.where(members, 1 / members.sum(), -1 / (~members).sum())[order])
    between = np.diff(values[order]) > 0  # no cut parts equal values
    return float(0.5 + np.abs(lead[:-1][between]).max(initial=0) / 2)


def _classes(study: Study, label: str | None, group: str | None) -> tuple[Array, tuple[str, str]]:
    if not study.row_labels:
        raise InputError("The view separation needs a text column that gives each row's class.")
    label = next(iter(study.row_labels)) if label is None else label
    if label not in study.row_labels:
        raise unknown("label column", label, study.row_labels, ("label",))
    cells = study.row_labels[label].astype(str)
    groups = list(dict.fromkeys(cells.tolist()))
    group = groups[0] if group is None else group
    if group not in groups:
        raise unknown("group", group, groups, ("group",))
    if len(groups) < 2:
        raise InputError(f"Every row has the same {label}, so there is nothing to separate.")
    groups.remove(group)
    rest = groups[0] if len(groups) == 1 else "the rest"
    return cells == group, (shorten(group, 20), shorten(rest, 20))
