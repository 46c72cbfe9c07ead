"""Whether a first row with numbers in it is a header: years, wavelengths, or items 1, 2, 3."""

import re
from collections.abc import Sequence

import numpy as np

from lab.core.arrays import Array
from lab.data.columns import names_a_label
from lab.data.numbers import is_number, is_word, to_number

_HEADS_A_COLUMN = re.compile(
    r"student|person|patient|respondent|athlete|player|team|country|state|region|city|site"
    r"|station|company|product|item|gene|year|month|day|time|氏名|名前|国名?|都道府県",
    re.IGNORECASE,
)


def names_the_columns(
    row: list[str], below: Sequence[list[str]], numeric: list[int]
) -> bool | None:
    """True for a header, False for data, and None where it could be either."""
    axis = [column for column in numeric if column < len(row) and is_number(row[column])]
    if not below or not axis:
        return False
    values, *others = (
        [_value(each[column]) if column < len(each) else np.nan for column in axis]
        for each in (row, *below)
    )
    first, body = np.array(values), np.array(others)

    # What the numbers look like.
    steps = np.diff(first)
    ordered = bool((steps > 0).all() or (steps < 0).all())
    even = len(axis) > 2 and ordered and np.allclose(steps, steps[0], rtol=0.05, atol=0)
    years = ordered and bool(_are_years(first))
    from_zero = len(axis) > 1 and np.array_equal(first, range(len(axis)))
    from_one = len(axis) > 4 and np.array_equal(first - 1, range(len(axis)))
    distinct = len(axis) > 1 and len(set(values)) == len(values)

    # How they differ from the rows below.
    low, high = np.fmin.reduce(body), np.fmax.reduce(body)
    apart = bool(((first < 2 * low - high) | (first > 2 * high - low)).all())
    whole = all(row[column].isdecimal() for column in axis)
    fractions = (body % 1 > 0).mean()

    # What stands beside them.
    named = any(is_word(row[column]) for column in numeric if column < len(row))
    corner = not row[0] and all(each[0] for each in below)
    labelled = 0 not in numeric
    heading = names_a_label(row[0]) or bool(_HEADS_A_COLUMN.fullmatch(row[0]))
    heading = heading and not any(each[0] == row[0] for each in below)

    if ordered and (names_a_label(row[0]) or (heading and (years or even or from_zero))):
        return True
    if (named or corner) and (years or even or from_zero):
        return True
    yearly = apart or bool((abs(steps) <= 20).all())  # 1800, 1900, 2000 may well be calories
    only_years = labelled and years and yearly and not _are_years(body).any()
    if only_years and (apart or even):
        return True
    if named or (labelled and distinct and (corner or heading or only_years)):
        return None
    unlike = (apart and (years or even)) or (from_zero and whole and fractions > 0.5)
    if labelled and distinct and len(axis) > 2:
        rises_above_fractions = ordered and steps[0] > 0 and fractions > 0.7
        unlike = unlike or from_one or (whole and (apart or rises_above_fractions))
    return None if unlike and len(below) > 2 else False


def _are_years(rows: Array) -> Array:
    return np.asarray(np.isin(rows, range(1800, 2101)).all(axis=-1))


def _value(cell: str) -> float:
    readings = (to_number(cell, mark) for mark in ".,")
    return next((value for value in readings if value is not None), np.nan)
