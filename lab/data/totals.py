"""Rows that sum up a table rather than belong to it. One would be an outlier that decides PC1."""

import re
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from lab.core.arrays import Array
from lab.core.errors import InputError

_STATISTICS: dict[str, tuple[str, Callable[..., Any]]] = {
    "sums": (
        r"(grand |sub-?)?totals?|.{1,30} total|total .{1,30}"
        r"|sum|summe|gesamt|totale|合計|小計|総計|計",
        np.nansum,
    ),
    "means": (r"mean|average|avg|mittelwert|moyenne|平均値?", np.nanmean),
    "medians": (r"median|中央値", np.nanmedian),
    "standard_deviations": (
        r"s\.?d|std|st\.? ?dev|standard deviation|標準偏差",
        partial(np.nanstd, ddof=1),
    ),
    "minima": (r"min(imum)?|最小値?", np.nanmin),
    "maxima": (r"max(imum)?|最大値?", np.nanmax),
}
_NAME = re.compile(
    "(?:" + "|".join(f"(?P<{key}>{words})" for key, (words, _) in _STATISTICS.items()) + ")[.:：]?",
    re.IGNORECASE,
)
_PLAIN_TOTAL = re.compile(r"(grand )?totals?:?|合計|総計", re.IGNORECASE)


def summary_rows(
    values: Array, words: Sequence[Sequence[str]], source: str, row_name: Callable[[int], str]
) -> dict[int, str]:
    """What each such row holds. Its name must say so, and its numbers must bear the name out."""
    n = len(values)
    claims: dict[int, tuple[str, str]] = {}
    for cells in words:
        kinds = {cell: match.lastgroup for cell in set(cells) if (match := _NAME.fullmatch(cell))}
        for row, cell in enumerate(cells if kinds else ()):
            # "Average" on many rows is a rating; only sums repeat, once for each group.
            if cell in kinds and (
                kinds[cell] == "sums" or (row >= n - 8 and cells.count(cell) == 1)
            ):
                claims.setdefault(row, (cell, str(kinds[cell])))
    if not any(cells[-1] for cells in words) and any(all(cells[:-1]) for cells in words):
        claims.setdefault(n - 1, ("", "sums"))  # a sum under a table often has no name at all
    if not claims or n - len(claims) < 2:
        return {}

    ordinary = np.ones(n, dtype=bool)
    ordinary[list(claims)] = False
    with warnings.catch_warnings(action="ignore"):  # a column may have no numbers
        overall = {
            kind: _STATISTICS[kind][1](values[ordinary], axis=0) for _, kind in claims.values()
        }
    found, group = {}, 0
    for row, (name, kind) in sorted(claims.items()):
        share = _agreement(values[row], overall[kind])
        if kind == "sums" and row > group:
            share = max(share, _agreement(values[row], np.nansum(values[group:row], axis=0)))
        group = row + 1
        plainly_total = row == n - 1 and bool(_PLAIN_TOTAL.fullmatch(name))
        # A row of totals may hold a mean or a rate in some of its columns.
        if share == 1 or (plainly_total and share > 0):
            found[row] = f"the column {kind.replace('_', ' ')}"
        elif plainly_total and sum(each == name for each, _ in claims.values()) == 1:
            if np.isnan(values[row]).all():
                continue
            raise InputError(
                f"{source}, {row_name(row)} is called {name!r}, but does not hold the column sums. "
                "Delete the row or, if it is an observation, rename it."
            )
    return found


def _agreement(typed: Array, exact: Array) -> float:
    """The share of the typed numbers that are the exact ones, allowing for rounding."""
    present = ~np.isnan(typed)
    close = np.isclose(typed, exact, rtol=5e-3, atol=1e-12)
    for digits in range(4):
        close |= (typed == np.round(exact, digits)) & (typed != 0)
    return float(close[present].mean()) if present.any() else 0.0
