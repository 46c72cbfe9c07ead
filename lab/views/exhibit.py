"""A view applied to each case of a result: one figure, its tables and its section of the page."""

from __future__ import annotations

import math
from collections import ChainMap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from lab.core.second_core import meanwhile
from lab.report.csv_file import write_csv
from lab.report.page import Section
from lab.report.style import share_legend, shorten
from lab.report.tables import Tabular, by_case
from lab.views.registry import Drawing

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

LEGEND_WIDTH = 1.6  # inches that a panel gives back when its legend moves under the figure


@dataclass(frozen=True)
class Exhibit:
    name: str  # the stem of its files
    title: str
    drawings: Mapping[str, Drawing]  # by case; the only case of a plain result is ""

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {self.name: self._gather(lambda drawing: drawing.table)}
        for key in dict.fromkeys(
            key for each in self.drawings.values() for key in each.extra_tables
        ):
            tables[f"{self.name}_{key}"] = by_case(
                {case: each.extra_tables.get(key) for case, each in self.drawings.items()}
            )
        return {name: table for name, table in tables.items() if len(table.columns)}

    def figure(self) -> Figure:
        from lab.report.canvas import LabFigure, styled

        count = len(self.drawings)
        width, height = max(drawing.size for drawing in self.drawings.values())
        across = (
            1 if count == 1 or width > 10 else 3 if count != 4 and count > 2 and width < 7 else 2
        )
        down = math.ceil(count / across)
        shrink = 1 if across == 1 else 0.85
        with styled():
            size = (width * across * shrink, height * down * shrink)
            figure = LabFigure(figsize=size, layout="constrained")
            figure.suptitle(self.title)
            if count == 1:
                next(iter(self.drawings.values())).draw(figure)
                return figure
            grid = figure.add_gridspec(down, across)
            for place, (case, drawing) in enumerate(self.drawings.items()):
                panel = figure.add_subfigure(grid[place])
                panel.suptitle(shorten(case, 48), fontsize=13)
                drawing.draw(panel)
            has_colour_bars = any(axes.child_axes for axes in figure.axes)  # under the legends
            narrower = size[0] - LEGEND_WIDTH * across * (0.4 if has_colour_bars else 1)
            if share_legend(figure, count, narrower):
                figure.set_size_inches(narrower, size[1] + 0.5)
        return figure

    def images(self, file_format: str) -> dict[str, bytes]:
        """The figure's files. The first is one that a page can show."""
        from lab.report.canvas import encode

        films = [drawing.frames for drawing in self.drawings.values() if drawing.frames]
        if films:
            suffixes = ["", *(f"_case{place + 1}" for place in range(1, len(films)))]
            return {
                f"{self.name}{end}.gif": film() for end, film in zip(suffixes, films, strict=True)
            }
        figure = self.figure()
        formats = ["png", "pdf"] if file_format == "pdf" else [file_format]
        return {f"{self.name}.{ending}": encode(figure, ending) for ending in formats}

    def section(self, image: bytes | None, files: Sequence[str]) -> Section:
        findings = [
            f"{case}: {drawing.finding}" if case else drawing.finding
            for case, drawing in self.drawings.items()
            if drawing.finding
        ]
        reading = next(iter(self.drawings.values())).reading
        shown = self._gather(lambda drawing: drawing.shown)
        return Section(
            self.title,
            [reading],
            image,
            None if shown.empty else shown,
            bullets=findings,
            files=files,
        )

    def _gather(self, part: Callable[[Drawing], Tabular | None]) -> pd.DataFrame:
        return by_case({case: part(drawing) for case, drawing in self.drawings.items()})


def save_exhibits(
    exhibits: Sequence[Exhibit],
    folder: Path,
    file_format: str | None,
    other_tables: Mapping[str, Tabular] | None = None,
) -> list[Section]:
    """Write the tables and, unless the format is None, each exhibit's figure."""
    tables = [exhibit.tables() for exhibit in exhibits]

    def write_tables() -> None:
        for name, table in ChainMap(dict(other_tables or {}), *tables).items():
            write_csv(folder / f"{name}.csv", table)

    def render(share: Sequence[Exhibit]) -> dict[str, dict[str, bytes]]:
        return {each.name: each.images(file_format) if file_format else {} for each in share}

    if file_format and len(exhibits) > 1:
        load_matplotlib()  # once, before the work is shared
        with meanwhile(lambda: render(exhibits[::2])) as other_half:
            write_tables()
            rendered = render(exhibits[1::2]) | other_half()
    else:
        write_tables()
        rendered = render(exhibits)

    sections = []
    for exhibit, own_tables in zip(exhibits, tables, strict=True):
        images = rendered[exhibit.name]
        for name, image in images.items():
            (folder / name).write_bytes(image)
        files = [*images, *(f"{name}.csv" for name in own_tables)]
        sections.append(exhibit.section(next(iter(images.values()), None), files))
    return sections


def load_matplotlib() -> None:
    import_module("lab.report.canvas")
