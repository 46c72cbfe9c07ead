"""Rows that sum up a table rather than belong to it. One would be an outlier that decides PC1."""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from lab.core.arrays import Array
from lab.core.errors import InputError

FOOTER_ROWS = 12
_STATISTICS: dict[str, tuple[str, Callable[..., Any]]] = {
    "sums": (
        r"(grand |sub-?)?totals?|.{1,30} total|total .{1,30}|all|overall|world"
        r"|sum|summe|(ins)?gesamt|totale|合計|小計|総計|計|全体|全国",
        np.nansum,
    ),
    "means": (
        r"(.{1,30} )?(mean|average|avg)|(mean|average) .{1,30}|mittelwert|moyenne|.{0,4}平均.?",
        np.nanmean,
    ),
    "medians": (r"median|中央値", np.nanmedian),
    "standard_deviations": (
        r"s\.?d|std|std?\.? ?dev|standard deviation|標準偏差",
        partial(np.nanstd, ddof=1),
    ),
    "variances": (r"var(iance)?|分散", partial(np.nanvar, ddof=1)),
    "counts": (r"n|count|件数|人数", lambda values, axis: np.isfinite(values).sum(axis)),
    "minima": (r"min(imum)?|最小値?", np.nanmin),
    "maxima": (r"max(imum)?|最大値?", np.nanmax),
}
_NAME = re.compile(
    "(?:" + "|".join(f"(?P<{key}>{words})" for key, (words, _) in _STATISTICS.items()) + ")[.:：]?",
    re.IGNORECASE,
)
_PLAIN_TOTAL = re.compile(r"(grand )?totals?:?|合計|総計", re.IGNORECASE)
_PLAIN_MEAN = re.compile(r"(mean|average|avg|mittelwert|moyenne|平均[値点]?)[.:：]?", re.IGNORECASE)
_GROUP_TOTAL = re.compile(r"sub-?totals?:?|(?!grand ).+ total|total .+|小計", re.IGNORECASE)


def summary_rows(
    values: Array, words: Sequence[Sequence[str]], source: str, row_name: Callable[[int], str]
) -> dict[int, str]:
    """What each such row holds. Its name must say so, and its numbers must bear the name out."""
    n = len(values)
    claims = _claims(words, n)
    if not claims or n - len(claims) < 2:
        return {}
    ordinary = np.ones(n, dtype=bool)
    ordinary[list(claims)] = False
    uses = Counter(name for name, _ in claims.values())

    @cache
    def statistic(kind: str, start: int, end: int) -> Array:
        rows = values[start:end][ordinary[start:end]]
        if not len(rows):
            return np.full(values.shape[1], np.nan)
        with warnings.catch_warnings(action="ignore"):  # a column may have no numbers
            return np.asarray(_STATISTICS[kind][1](rows, axis=0))

    found, group, footer = {}, 0, n
    for row, (name, kind) in sorted(claims.items()):
        closes = row >= max(3, n - FOOTER_ROWS) and uses[name] == 1
        closes = closes and not _GROUP_TOTAL.fullmatch(name)
        spans = [(0, n)]
        if kind == "sums":
            spans.append((group, row))
        if closes:
            spans.append((0, min(row, footer)))  # an unknown row below must not spoil the sum
        share = max(_agreement(values[row], statistic(kind, *span)) for span in spans)
        if kind == "sums" and share < 1 and closes:  # "Overall", or no name, may be the means
            as_means = _agreement(values[row], statistic("means", *spans[-1]))
            kind, share = ("means", 1) if as_means == 1 else (kind, share)
        if kind == "means" and not (_PLAIN_MEAN.fullmatch(name) or _beyond_chance(values[row])):
            share = 0
        group = row + 1
        last = all(below in claims for below in range(row + 1, n))
        plainly_total = last and bool(_PLAIN_TOTAL.fullmatch(name))
        # A row of totals may hold a mean or a rate in some of its columns.
        if share == 1 or (plainly_total and share > 0):
            found[row] = f"the column {kind.replace('_', ' ')}"
            if closes and kind in ("sums", "means"):  # Max may be a person, and the tallest
                footer = min(footer, row)
        elif plainly_total and uses[name] == 1 and not np.isnan(values[row]).all():
            raise InputError(
                f"{source}, {row_name(row)} is called {name!r}, but does not hold the column sums. "
                "Delete the row or, if it is an observation, rename it."
            )
        else:
            ordinary[row] = True  # SD is also South Dakota, and then belongs in the total below
            if row >= n - FOOTER_ROWS:
                statistic.cache_clear()
    for row in range(footer, n):
        if row not in found and not np.isnan(values[row]).any():
            raise InputError(
                f"{source}, {row_name(row)} stands below {row_name(footer)}, which holds "
                f"{found[footer]}. Delete it or, if it is an observation, delete the summary rows."
            )
    return found


def ends_in_bare_sums(values: Array) -> bool:
    """Whether the last row of a table without names is exactly the sums, as AutoSum leaves them."""
    rows, last = values[:-1], values[-1]
    if len(rows) < 4 or len(last) < 2 or not _beyond_chance(last):
        return False
    with np.errstate(all="ignore"):
        return bool(np.allclose(last, np.nansum(rows, axis=0), rtol=1e-9, atol=0))


def _beyond_chance(row: Array) -> bool:
    """Small whole numbers match a sum or a mean by accident, so a weak name needs more digits."""
    digits = (f"{value:.11e}".partition("e")[0].rstrip("0") for value in set(np.abs(row[:50])))
    return sum(len(each) - 1 for each in digits if each[0].isdecimal()) >= 6


def _claims(words: Sequence[Sequence[str]], n: int) -> dict[int, tuple[str, str]]:
    """The rows that are named as summaries, each with its name and the statistic it names."""
    claims: dict[int, tuple[str, str]] = {}
    for cells in words:
        kinds = {cell: match.lastgroup for cell in set(cells) if (match := _NAME.fullmatch(cell))}
        for row, cell in enumerate(cells if kinds else ()):
            # "Average" on many rows is a rating; only sums repeat, once for each group.
            if cell in kinds and (
                kinds[cell] == "sums" or (row >= n - FOOTER_ROWS and cells.count(cell) == 1)
            ):
                claims.setdefault(row, (cell, str(kinds[cell])))
    if not any(cells[-1] for cells in words) and any(all(cells[:-1]) for cells in words):
        claims.setdefault(n - 1, ("", "sums"))  # a sum under a table often has no name at all
    return claims


def _agreement(typed: Array, exact: Array) -> float:
    """The share of the typed numbers that are the exact ones, allowing for rounding."""
    present = ~np.isnan(typed)
    close = np.isclose(typed, exact, rtol=5e-3, atol=1e-12)
    for digits in range(4):
        close |= (typed == np.round(exact, digits)) & (typed != 0)
    return float(close[present].mean()) if present.any() else 0.0
