"""A kind of mark, with its words. A figure, its legend and its caption come from the same list."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from lab.report.style import Look, ink, paper

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False)
class Symbol:
    label: str  # in the legend
    sentence: str  # in the caption
    look: Look


def legend_entries(axes: Axes, symbols: Iterable[Symbol]) -> list[Artist]:
    return [
        axes.plot([], [], color=ink(), markerfacecolor=paper(), label=symbol.label, **symbol.look)[
            0
        ]
        for symbol in dict.fromkeys(symbols)
    ]


def sentences(symbols: Iterable[Symbol]) -> list[str]:
    return [symbol.sentence for symbol in dict.fromkeys(symbols)]
