from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, Any

import numpy as np

from lab.analysis.cautions import naming_column
from lab.analysis.result import Analysis
from lab.analysis.tables import beside
from lab.core.arrays import Array, Columns
from lab.core.errors import InputError, unknown
from lab.core.options import Count
from lab.report.style import (
    BLUE,
    COLOURS,
    GREY,
    ink,
    legend_beside,
    marker,
    pale,
    shorten,
    shorten_all,
)
from lab.views.registry import Drawing, view

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import FigureBase

MAX_POINTS, MAX_GROUPS, NAMED_POINTS = 5000, 10, 8


@view("Biplot", of="analysis")
def biplot(
    analysis: Analysis, *, components: tuple[Count, Count] = (1, 2), color: str | None = None
) -> Drawing:
    """Rows as points and variables as arrows, in the plane of two components."""
    analysis = analysis.first(max(components))
    if max(components) > analysis.k or components[0] == components[1]:
        raise InputError(
            f"A biplot needs two different components of the {analysis.k} that the data has, "
            f"not {components[0]} and {components[1]}."
        )
    pair = [number - 1 for number in components]
    titles = [analysis.component_names[place] for place in pair]
    scores = np.empty((0, 2)) if analysis.score_values is None else analysis.score_values[:, pair]
    rows = _rows_to_draw(scores)
    color = _colour_column(analysis, color)

    loadings = analysis.loadings[:, pair]
    count = len(loadings) if len(loadings) <= 25 else 12
    longest = np.argsort(-np.hypot(*loadings.T), kind="stable")[:count]
    reach = 1.1 * float(np.abs(scores if len(rows) else loadings).max()) or 1.0
    stretch = 0.75 * reach / (float(np.abs(loadings).max()) or 1.0) if len(rows) else 1.0

    def draw(figure: FigureBase) -> None:
        from lab.report.point_labels import PointLabels

        axes = figure.subplots()
        limits = np.array([-reach, reach])
        # Arrows alone often all point one way, and their names need the room on that side.
        shift = (
            0 if len(rows) else (max(loadings[:, 0].max(), 0) + min(loadings[:, 0].min(), 0)) * 0.8
        )
        margin = 1 if len(rows) else max(1, 1.35 - abs(shift) / reach)
        axes.set(xlim=margin * limits + shift, ylim=margin * limits, aspect="equal")
        axes.axhline(0, color=pale(), linewidth=0.8, zorder=0)
        axes.axvline(0, color=pale(), linewidth=0.8, zorder=0)
        tips = loadings[longest] * stretch
        axes.quiver(
            *0 * tips.T, *tips.T, angles="xy", scale_units="xy", scale=1, color=ink(), **_ARROWS
        )
        names = PointLabels(axes, tips, scores[rows])
        names.add(shorten_all([analysis.variables[j] for j in longest], 22), tips, fontsize=10.5)

        kind = "score" if len(rows) else "loading"
        across, up = (
            f"PC{place + 1} {kind} ({analysis.explained_ratio[place]:.1%} of the variance)"
            for place in pair
        )
        axes.set(xlabel=across, ylabel=up)
        if not len(rows):
            return
        scales = (lambda score: score / stretch, lambda loading: loading * stretch)
        axes.secondary_xaxis("top", functions=scales).set_xlabel(f"{titles[0]} loading (arrows)")
        axes.secondary_yaxis("right", functions=scales).set_ylabel(f"{titles[1]} loading (arrows)")
        _scatter(axes, scores[rows], color, analysis.labels[color][rows] if color else None)
        if column := naming_column(analysis):
            far = np.argsort(-np.hypot(*scores.T), kind="stable")[:NAMED_POINTS]
            texts = [shorten(str(cell), 18) for cell in analysis.labels[column][far]]
            names.add(texts, scores[far], fontsize=8.5, color=GREY)

    finding = f"This plane holds {analysis.explained_ratio[pair].sum():.1%} of the variance."
    if count < len(loadings):
        finding += f" The {count} longest of {len(loadings):,} arrows are drawn."
    if len(rows) < len(scores):
        finding += f" {len(rows):,} of {len(scores):,} rows are drawn: a sample, and the farthest."
    arrows = {"variable": analysis.variables, **dict(zip(titles, loadings.T, strict=True))}
    reading = (
        "An arrow is a variable, at its loadings: long arrows that point the same way are "
        "variables that rise together."
    )
    if not len(rows):
        return Drawing(arrows, draw, reading, finding, size=(8.0, 7.5))
    points: Columns = {"row": rows + 1, **dict(zip(titles, scores[rows].T, strict=True))}
    return Drawing(
        beside({color: analysis.labels[color][rows]} if color else {}, points, first=False),
        draw,
        f"A point is a row, at its scores. {reading} The arrows have their own scale, on the top "
        "and right axes.",
        finding,
        size=(9.8 if color else 8.0, 7.5),
        extra_tables={"arrows": arrows},
    )


_ARROWS: dict[str, Any] = {"width": 0.003, "headwidth": 5, "zorder": 4}


def _rows_to_draw(scores: Array) -> Array:
    if len(scores) <= MAX_POINTS:
        return np.arange(len(scores))
    farthest = np.argpartition(-np.hypot(*scores.T), 50)[:50]
    return np.union1d(np.random.default_rng(0).choice(len(scores), MAX_POINTS, False), farthest)


def _colour_column(analysis: Analysis, wanted: str | None) -> str | None:
    """The column asked for, or else the first label that sorts the rows into a few groups."""
    if wanted is not None:
        if wanted not in analysis.labels:
            raise unknown("label column", wanted, analysis.labels)
        return wanted
    for name, cells in analysis.labels.items():
        if cells.dtype.kind != "f" and 1 < len(set(cells)) <= min(MAX_GROUPS, len(cells) / 2):
            return name
    return None


def _scatter(axes: Axes, points: Array, title: str | None, labels: Array | None) -> None:
    crowded = len(points) > 500
    dots: dict[str, Any] = {"s": 9 if crowded else 26, "alpha": 0.5 if crowded else 0.8}
    dots |= {"linewidths": 0, "rasterized": crowded}
    if labels is None:
        axes.scatter(*points.T, color=BLUE, **dots)
        return
    texts = np.array([str(label) or "(blank)" for label in labels], dtype=object)
    sizes = Counter(texts)
    if len(sizes) > MAX_GROUPS and labels.dtype.kind in "fiu":
        drawn = axes.scatter(points[:, 0], points[:, 1], c=labels, plotnonfinite=True, **dots)
        drawn.set_cmap(drawn.get_cmap().with_extremes(bad=pale()))
        axes.figure.colorbar(drawn, ax=axes, label=shorten(str(title)), shrink=0.7)
        return
    groups = sorted(name for name, _ in sizes.most_common(MAX_GROUPS))
    shown = [name.removesuffix(".0") if labels.dtype.kind == "f" else name for name in groups]
    shown = shorten_all(shown, 20)
    handles, rest = [], np.ones(len(points), dtype=bool)
    for place, name in enumerate(groups):
        members = texts == name
        rest &= ~members
        look = {"color": (*COLOURS, ink())[place], "marker": marker(place), **dots}
        handles.append(axes.scatter(*points[members].T, label=shown[place], **look))
    if rest.any():
        label = f"{len(sizes) - len(groups):,} others"
        handles.append(axes.scatter(*points[rest].T, color=pale(), label=label, zorder=0.5, **dots))
    legend_beside(axes, handles)
    if legend := axes.get_legend():
        for key in legend.legend_handles:
            if key:
                key.set(sizes=[36], alpha=1)
        legend.set_title(shorten(str(title), 20))
        legend.set_bbox_to_anchor((1.15, 1))  # clear of the arrows' axis
