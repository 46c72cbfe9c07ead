"""Figures that carry the lab's style with them, and leave pyplot and the user's rcParams alone."""

import io
from contextlib import AbstractContextManager
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from PIL import Image

from lab.report.style import COLOURS, INK

DPI = 150

_SETTINGS: dict[Any, Any] = {
    "font.family": ["DejaVu Sans", "IPAexGothic"],  # the second supplies Japanese glyphs
    "font.size": 12,
    "text.parse_math": False,  # a column called cost_$_per_$ is not a formula
    "text.usetex": False,
    "text.color": INK,
    "axes.formatter.use_mathtext": False,
    "axes.formatter.limits": (-4, 6),
    "axes.prop_cycle": f"cycler('color', {list(COLOURS)})",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 13,
    "axes.titley": 1.0,  # a fixed height spares a measurement of every tick label
    "axes.axisbelow": True,
    "figure.constrained_layout.h_pad": 0.08,
    "figure.constrained_layout.w_pad": 0.08,
    "figure.titlesize": 15,
    "figure.titleweight": "bold",
    "grid.color": "#E6E6E6",
    "legend.fontsize": 11,
    "legend.frameon": False,
    "legend.handlelength": 2.6,
    "lines.linewidth": 2.2,
    "svg.hashsalt": "pca-lab",  # the same figure gives the same bytes
}

# Importing matplotlib_fontja would change the user's default font, so take only its file.
if (_package := find_spec("matplotlib_fontja")) and _package.origin:
    fontManager.addfont(Path(_package.origin).parent / "fonts" / "ipaexg.ttf")
    # It has no bold face, and matplotlib would complain about every title.
    fontManager.ttflist.append(replace(fontManager.ttflist[-1], weight=700))


def styled() -> AbstractContextManager[None]:
    """Draw inside this block."""
    return matplotlib.rc_context(_SETTINGS)


class LabFigure(Figure):
    """Ticks are made while a figure is rendered, so the style must hold then too."""

    def draw(self, renderer: RendererBase) -> None:
        with styled():
            super().draw(renderer)

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png")
        return buffer.getvalue()


def encode(figure: Figure, file_format: str) -> bytes:
    """The figure as a png, svg or pdf file, without a date in it."""
    buffer = io.BytesIO()
    with styled():
        if file_format == "png":
            _pixels(figure).save(buffer, "PNG", compress_level=3, dpi=(DPI, DPI))
        else:
            undated = {"Date" if file_format == "svg" else "CreationDate": None}
            figure.savefig(buffer, format=file_format, dpi=DPI, metadata=undated)
    return buffer.getvalue()


def _pixels(figure: Figure) -> Image.Image:
    """One pass over the figure. `savefig` makes two, and compresses an alpha channel as well."""
    figure.set_dpi(DPI)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
