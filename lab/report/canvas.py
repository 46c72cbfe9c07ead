"""Figures that carry the lab's style with them, and leave pyplot and the user's rcParams alone."""

import io
import sys
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex, to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from PIL import Image

from lab.report.layout import FittingLayout
from lab.report.style import COLOURS, INK, mixed

DPI = 150
MAX_PIXELS = 12_000_000  # a figure of dozens of panels is drawn less finely, to fit in memory
FONTS = ["DejaVu Sans", "IPAexGothic"]  # the second supplies Japanese glyphs

# These hold wherever a view draws. In a user's own axes, the rest of the style is the user's.
_ESSENTIALS: dict[Any, Any] = {
    "font.family": FONTS,
    "text.parse_math": False,  # a column called cost_$_per_$ is not a formula
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,
    "legend.handlelength": 2.6,
}
_STYLE: dict[Any, Any] = {
    "font.size": 12,
    "axes.formatter.limits": (-4, 6),
    "axes.prop_cycle": f"cycler('color', {list(COLOURS)})",
    "axes.grid": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 13,
    "axes.titley": 1.0,  # a fixed height spares a measurement of every tick label
    "axes.axisbelow": True,
    "figure.titlesize": 15,
    "figure.titleweight": "bold",
    "legend.fontsize": 11,
    "legend.frameon": False,
    "lines.linewidth": 2.2,
    "text.hinting": "no_hinting",  # a tenth of the drawing time, and not needed at this DPI
    "savefig.facecolor": "auto",
    "svg.hashsalt": "pca-lab",  # the same figure gives the same bytes
}

# Importing matplotlib_fontja would change the user's default font, so take only its file.
if (_package := find_spec("matplotlib_fontja")) and _package.origin:
    fontManager.addfont(Path(_package.origin).parent / "fonts" / "ipaexg.ttf")
    # It has no bold face, and matplotlib would complain about every title.
    fontManager.ttflist.append(replace(fontManager.ttflist[-1], weight=700))


@dataclass(frozen=True)
class Theme:
    """The background, and the ink that shows on it. Files always have the default."""

    paper: str = "#FFFFFF"

    @classmethod
    def on(cls, *layers: Any) -> "Theme":
        """The theme of the first of these colours that is not see-through."""
        return next((cls(to_hex(each)) for each in layers if to_rgba(each)[3] > 0.5), cls())

    @classmethod
    def behind(cls, axes: Axes) -> "Theme":
        return cls.on(axes.get_facecolor(), axes.figure.figure.get_facecolor())

    @property
    def settings(self) -> dict[Any, Any]:
        brightness = np.dot(to_rgba(self.paper), [0.3, 0.59, 0.11, 0])
        ink = INK if brightness > 0.5 else "#EEEEEE"
        inked = ("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color")
        papered = ("axes.facecolor", "figure.facecolor")
        grid = {"grid.color": mixed(self.paper, ink, 0.12 if ink == INK else 0.22)}
        return dict.fromkeys(inked, ink) | dict.fromkeys(papered, self.paper) | grid


LIGHT = Theme()


def styled(theme: Theme = LIGHT) -> AbstractContextManager[None]:
    """Draw inside this block."""
    return matplotlib.rc_context(_ESSENTIALS | _STYLE | theme.settings)


def as_guest(theme: Theme) -> AbstractContextManager[None]:
    """Draw into a user's own axes inside this block."""
    return matplotlib.rc_context(_ESSENTIALS | theme.settings | {"legend.fontsize": "small"})


class LabFigure(Figure):
    """Ticks are made while a figure is rendered, so the style must hold then too."""

    def __init__(self, *args: Any, theme: Theme = LIGHT, **keys: Any) -> None:
        self.theme = theme
        keys.update(facecolor=theme.paper, layout=FittingLayout())
        super().__init__(*args, **keys)

    def draw(self, renderer: RendererBase) -> None:
        with styled(self.theme):
            super().draw(renderer)

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png")
        return buffer.getvalue()

    def _repr_mimebundle_(self, **_formats: Any) -> None:
        """A notebook shows a cell's value and then every open figure, so this one now closes."""
        pyplot = sys.modules.get("matplotlib.pyplot")
        if pyplot and "inline" in pyplot.get_backend():
            pyplot.close(self)


def pyplot_figure() -> LabFigure:
    """A figure that pyplot knows and shows, light or dark as the user's own figures are."""
    import matplotlib.pyplot as plt

    theme = Theme.on(matplotlib.rcParams["figure.facecolor"])
    figure = plt.figure(FigureClass=LabFigure, theme=theme)
    assert isinstance(figure, LabFigure)
    return figure


def encode(figure: Figure, file_format: str) -> bytes:
    """The figure as a png, svg or pdf file, without a date in it."""
    if file_format == "png":
        return png_bytes(pixels(figure))
    buffer = io.BytesIO()
    undated = {"Date" if file_format == "svg" else "CreationDate": None}
    with styled():
        figure.savefig(buffer, format=file_format, dpi=DPI, metadata=undated)
    return buffer.getvalue()


def pixels(figure: Figure) -> Image.Image:
    """One pass over the figure. `savefig` makes two, and compresses an alpha channel as well."""
    area = figure.get_figwidth() * figure.get_figheight()
    figure.set_dpi(min(DPI, int((MAX_PIXELS / area) ** 0.5)))
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def png_bytes(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=2, dpi=(DPI, DPI))
    return buffer.getvalue()
