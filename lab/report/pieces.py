"""Cuts a drawn figure into its plots and legends, which a narrow screen shows one under another."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase
from matplotlib.legend import Legend
from matplotlib.transforms import Bbox
from PIL import Image

from lab.report.canvas import png_bytes
from lab.report.page import Panel, Picture

PAGE_WIDTH, PIXELS_PER_INCH = 940, 90  # in CSS pixels
MARGIN = 0.06  # inches around a piece


def cut_up(figure: Figure, image: Image.Image) -> list[Panel]:
    """A panel for each row of plots in each case. The figure's title is left to the page."""
    scale = min(PIXELS_PER_INCH / figure.dpi, PAGE_WIDTH / image.width)

    def corners(box: Bbox) -> tuple[int, int, int, int]:
        left, bottom, right, top = map(round, np.clip(box.extents, 0, image.size * 2))
        return left, image.height - top, right, image.height - bottom

    def picture(source: Image.Image, box: Bbox) -> Picture:
        part = source.crop(corners(box))
        return Picture(png_bytes(part), int(part.width * scale))

    rows = [row for panel in [*figure.subfigs, figure] for row in _rows(panel, figure)]
    # A plot's last tick label may reach under its legend, so no straight cut parts the two.
    plots = image.copy()
    for box in (box for row in rows for box in row.legends):
        plots.paste("white", corners(box))

    return [
        Panel(
            row.title,
            [picture(plots, box.padded(MARGIN * figure.dpi)) for box in row.plots]
            + [picture(image, box) for box in row.legends],
        )
        for row in rows
    ]


class _Row(NamedTuple):
    title: str  # the case's label, on its first row
    plots: list[Bbox]
    legends: list[Bbox]


def _rows(panel: FigureBase, figure: Figure) -> Iterator[_Row]:
    own = [a for a in figure.axes if a.get_figure(root=False) is panel and a.get_visible()]
    title = "" if panel is figure else panel.get_suptitle()
    legends = _legends_beside(own)
    for row in reversed(_apart(_boxes(panel, own), "y")):
        bottom = min(box.y0 for box in row)
        beside = [box for box in legends if box.y1 > bottom]
        yield _Row(title, [Bbox.union(column) for column in _apart(row, "x")], beside)
        title, legends = "", [box for box in legends if box.y1 <= bottom]


def _legends_beside(plots: Sequence[Axes]) -> list[Bbox]:
    boxes = [(a, legend.get_window_extent()) for a in plots if (legend := a.get_legend())]
    return [box for axes, box in boxes if box.x0 >= axes.bbox.x1]


def _boxes(panel: FigureBase, own: Sequence[Axes]) -> list[Bbox]:
    """What must not be cut through: each plot with its labels, and the panel's own words."""
    plots: list[Bbox] = []
    bars: list[Bbox] = []
    for axes in own:
        if box := axes.get_tightbbox(bbox_extra_artists=[*axes.child_axes, *axes.texts]):
            (bars if axes.get_label() == "<colorbar>" else plots).append(box)
    if len(bars) == len(plots):  # each plot has a colour bar of its own, which stays with it
        plots, bars = [Bbox.union(pair) for pair in zip(plots, bars, strict=True)], []
    words = [t.get_window_extent() for t in panel.texts if t.get_text() != panel.get_suptitle()]
    return [*plots, *bars, *words, *(box for each in panel.legends for box in _entries(each))]


def _entries(legend: Legend) -> list[Bbox]:
    """A box for each entry, as high as the legend, so that it can be cut between its columns."""
    frame = legend.get_window_extent()
    if legend.get_title().get_text():
        return [frame]
    texts = [text.get_window_extent() for text in legend.get_texts()]
    handle = min((text.x0 for text in texts), default=frame.x0) - frame.x0
    return [Bbox.from_extents(text.x0 - handle, frame.y0, text.x1, frame.y1) for text in texts]


def _apart(boxes: Sequence[Bbox], along: Literal["x", "y"]) -> list[list[Bbox]]:
    """The boxes in groups, with clear space between one group and the next."""
    groups: list[list[Bbox]] = []
    reach = -float("inf")
    for box in sorted(boxes, key=lambda box: getattr(box, f"{along}min")):
        if getattr(box, f"{along}min") > reach:
            groups.append([])
        groups[-1].append(box)
        reach = max(reach, getattr(box, f"{along}max"))
    return groups
