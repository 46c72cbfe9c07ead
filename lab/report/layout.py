"""A layout that keeps all text inside the figure. Imports matplotlib."""

import textwrap
from typing import Any

from matplotlib.figure import Figure, SubFigure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text

OVERHANG = 0.35  # inches by which a title or an axis label may be longer than its plot


class FittingLayout(ConstrainedLayoutEngine):
    """Constrained layout, which by itself cuts long labels and those of a plot of fixed shape."""

    def __init__(self) -> None:
        super().__init__(h_pad=0.08, w_pad=0.08)

    def execute(self, fig: Figure) -> Any:
        for axes in fig.axes:
            axes.spines[:].set_in_layout(False)  # slow to measure, and never outermost
        self._arrange(fig)
        wrapped = [_wrap(text, room) for text, room in _headings(fig)]
        if any(wrapped):
            self._arrange(fig)

    def _arrange(self, figure: Figure) -> None:
        # Margins are measured with each plot filling its place. One that then shrinks to its
        # shape takes its labels inwards.
        shapes = {axes: axes.get_aspect() for axes in figure.axes if axes.get_aspect() != "auto"}
        for axes in shapes:
            axes.set_aspect("auto")
        super().execute(figure)
        for axes, aspect in shapes.items():
            axes.set_aspect(aspect)
            axes.apply_aspect()


def _headings(figure: Figure) -> list[tuple[Text, float]]:
    """Every title and axis label, with the length in pixels that it may take up."""
    panels: list[Figure | SubFigure] = [figure, *figure.subfigs]
    found = [(text, 0.97 * panel.bbox.width) for panel in panels for text in panel.texts]
    for axes in figure.axes:
        width, height = (side + OVERHANG * figure.dpi for side in axes.bbox.size)
        found += [(axes.title, width), (axes.xaxis.label, width), (axes.yaxis.label, height)]
    return found


def _wrap(text: Text, room: float) -> bool:
    """Break the text into lines that fit. Returns whether it had to."""

    def length() -> float:
        box = text.get_window_extent()
        return float(box.height if text.get_rotation() == 90 else box.width)

    if not text.get_text() or length() <= room:
        return False
    lines = text.get_text().splitlines()
    characters = int(max(map(len, lines)) * room / length()) + 1
    while characters > 8 and length() > room:
        text.set_text("\n".join(textwrap.fill(line, characters) for line in lines))
        characters -= 2
    return True
