"""A view applied to each case of a result: one figure, its tables and its section of the page."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np

from lab.core.errors import InputError
from lab.report.page import Panel, Section
from lab.report.style import legend_below, legend_size, shared_legend, short_names
from lab.report.tables import Tabular, by_case
from lab.views.registry import Drawing

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from lab.report.canvas import LabFigure

LEGEND_WIDTH = 2.1  # inches that a drawing's size allows for a legend beside its plot
HEADINGS_HEIGHT = 1.2  # inches for a title above a plot and the labels below it
MAX_STRETCH = 5  # how many times longer a case's axis may become, to match another's


@dataclass(frozen=True)
class Rendering:
    files: dict[str, bytes] = field(default_factory=dict)  # the first is one that a page can show
    pieces: Sequence[Panel] = ()  # the same picture, cut up so that it can stack


@dataclass(frozen=True)
class Exhibit:
    name: str  # the stem of its files
    title: str
    drawings: Mapping[str, Drawing]  # by case; the only case of a plain result is ""

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {self.name: by_case({case: each.table for case, each in self.drawings.items()})}
        for key in dict.fromkeys(
            key for each in self.drawings.values() for key in each.extra_tables
        ):
            tables[f"{self.name}_{key}"] = by_case(
                {case: each.extra_tables.get(key) for case, each in self.drawings.items()}
            )
        return {name: table for name, table in tables.items() if len(table.columns)}

    def figure(self) -> Figure:
        """The figure as the files have it. pyplot knows nothing of it."""
        from lab.report.canvas import LabFigure

        return self._fill(LabFigure())

    def plot(self, ax: Any = None) -> Any:
        """Draw into a new pyplot figure and return it, or into `ax` and return that.

        `ax` is one matplotlib Axes, or one for each plot or case.
        """
        from matplotlib.axes import Axes

        from lab.report.canvas import pyplot_figure
        from lab.report.guest import draw_as_guest

        if ax is None:
            return self._fill(pyplot_figure())
        given = list(np.ravel(np.array(ax, dtype=object)))
        if not given or not all(isinstance(each, Axes) for each in given):
            raise InputError(
                f"ax must be a matplotlib Axes, as plt.subplots() returns, not {type(ax).__name__}."
            )

        def draw_cases(panel: Any) -> None:
            across, down = self._grid()
            grid = panel.add_gridspec(down, across)
            places = [panel.add_subplot(grid[place]) for place in range(len(self.drawings))]
            for axes, (case, drawing) in zip(places, self.drawings.items(), strict=True):
                draw_as_guest(drawing.draw, [axes])
                axes.set_title(
                    f"{short_names(self.drawings, 48)[case]}\n{axes.get_title()}".strip()
                )

        first, *others = self.drawings.values()
        draw_as_guest(draw_cases if others else first.draw, given)
        return ax

    def images(self, file_format: str) -> dict[str, bytes]:
        """The figure's files. The first is one that a page can show."""
        return self.render(file_format).files

    def render(self, file_format: str) -> Rendering:
        from lab.report.canvas import encode, pixels, png_bytes, styled
        from lab.report.pieces import cut_up

        films = [drawing.frames for drawing in self.drawings.values() if drawing.frames]
        if films:
            names = [self.name, *(f"{self.name}_case{n}" for n in range(2, len(films) + 1))]
            return Rendering({f"{n}.gif": film() for n, film in zip(names, films, strict=True)})
        figure = self.figure()
        if file_format == "svg":
            return Rendering({f"{self.name}.svg": encode(figure, "svg")})
        image = pixels(figure)
        with styled(), ThreadPoolExecutor(1) as beside:
            whole = beside.submit(png_bytes, image)  # Pillow lets Python go on meanwhile
            pieces = [] if self._is_text else cut_up(figure, image)
        files = {f"{self.name}.png": whole.result()}
        if file_format == "pdf":
            files[f"{self.name}.pdf"] = encode(figure, "pdf")
        return Rendering(files, pieces)

    def section(
        self, image: bytes | None, files: Sequence[str], pieces: Sequence[Panel] = ()
    ) -> Section:
        drawings = list(self.drawings.values())
        if self._is_text:
            image, pieces = None, ()
        sentences = [drawing.reading for drawing in drawings]
        sentences += [sentence for drawing in drawings for sentence in drawing.marks]
        caption = " ".join(dict.fromkeys(filter(None, sentences)))

        # The figure of a lone case does not show its label, so nor does the text.
        cases = self.drawings if len(drawings) > 1 else {"": drawings[0]}
        findings: list[str] = []
        matrices: dict[str, Tabular] = {}
        for case, drawing in cases.items():
            lead = f"{case}: " if case else ""
            findings += [lead + drawing.finding] if drawing.finding else []
            matrices |= {lead + title: matrix for title, matrix in drawing.matrices.items()}
        shown = by_case({case: drawing.shown for case, drawing in cases.items()})
        return Section(
            self.title,
            [caption] if caption else [],
            image,
            None if shown.empty else shown,
            bullets=findings,
            files=files,
            panels=pieces,
            tables=matrices,
        )

    def rendered_section(self) -> Section:
        """The section with its pictures in it, for a page that has no files beside it."""
        if self._is_text:
            return self.section(None, [])
        rendering = self.render("png")
        return self.section(next(iter(rendering.files.values())), [], rendering.pieces)

    @property
    def _is_text(self) -> bool:
        return all(drawing.is_text for drawing in self.drawings.values())

    def _grid(self) -> tuple[int, int]:
        """How many cases lie across and down."""
        count = len(self.drawings)
        width = max(drawing.size[0] for drawing in self.drawings.values())
        if count == 1 or width > 10:
            return 1, count
        across = 3 if count not in (2, 4) and width < 7 else 2
        return across, math.ceil(count / across)

    def _fill(self, figure: LabFigure) -> Figure:
        from lab.report.canvas import styled

        across, down = self._grid()
        size = np.max([drawing.size for drawing in self.drawings.values()], axis=0)
        size = size * (1 if across == 1 else 0.85)
        figure.set_size_inches(*size * (across, down))
        with styled(figure.theme):
            figure.suptitle(self.title)
            if len(self.drawings) == 1:
                next(iter(self.drawings.values())).draw(figure)
            else:
                grid = figure.add_gridspec(down, across)
                for place, (case, drawing) in enumerate(self.drawings.items()):
                    panel = figure.add_subfigure(grid[place])
                    panel.suptitle(short_names(self.drawings, 48)[case], fontsize=13)
                    drawing.draw(panel)
                if all(drawing.shares_scales for drawing in self.drawings.values()):
                    _share_scales(figure)
            _make_room_for_legends(figure, across, down)
        return figure


def _share_scales(figure: Figure) -> None:
    """Give the cases' plots one range of errors, and one of steps unless that squashes a plot."""
    alike: dict[tuple[str, str, int], list[Axes]] = {}
    for panel in figure.subfigs:
        own = [axes for axes in figure.axes if axes.figure is panel]
        for place, axes in enumerate(own):
            alike.setdefault((axes.get_xlabel(), axes.get_ylabel(), place), []).append(axes)
    for plots in alike.values():
        heights = [limit for axes in plots for limit in axes.get_ylim()]
        longest = max(axes.get_xlim()[1] for axes in plots)
        for axes in plots:
            axes.set_ylim(min(heights), max(heights))
            if axes.get_xscale() == "linear" and longest <= MAX_STRETCH * axes.get_xlim()[1]:
                axes.set_xlim(right=longest)


def _make_room_for_legends(figure: Figure, across: int, down: int) -> None:
    """Let the cases share one legend if they can, and grow the figure where a legend is large."""
    width, height = figure.get_size_inches()
    beside = [legend for axes in figure.axes if (legend := axes.get_legend())]
    if figure.subfigs and (handles := shared_legend(figure, len(figure.subfigs))):
        for legend in beside:
            legend.remove()
        width -= 0.75 * LEGEND_WIDTH * across
        figure.set_figwidth(width)
        legend_below(figure, handles)
    elif beside:
        sizes = [legend_size([text.get_text() for text in each.get_texts()]) for each in beside]
        widest, tallest = np.max(sizes, axis=0)
        width += max(widest - LEGEND_WIDTH, 0) * across
        height = max(height, (tallest + HEADINGS_HEIGHT) * down)
    for panels, rows in (([figure], 1), (figure.subfigs, down)):
        below = [legend.get_window_extent().height for each in panels for legend in each.legends]
        height += rows * max(below, default=0) / figure.dpi
    figure.set_size_inches(width, height)


def load_matplotlib() -> None:
    import_module("lab.report.canvas")
