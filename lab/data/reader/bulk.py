"""A shortcut for speed alone: a block of plain numbers is read without being cut into cells."""

import re

import numpy as np

from lab.core.arrays import Array
from lab.data.reader.layout import Layout
from lab.data.reader.numbers import json_numbers
from lab.data.table import ReadingOptions

BATCH_CELLS = 10_000  # few enough to stay in the processor's cache
_PLAIN = re.compile(r"-?(0|[1-9]\d{0,8})(\.\d+)?([eE][-+]?\d+)?")


def read_in_bulk(layout: Layout, options: ReadingOptions) -> tuple[list[str], int, Array] | None:
    """The columns on either side of the block as typed, where it starts, and its values.

    None, unless every line is a full row that leaves the reader's rules nothing to decide.
    """
    (number, first), separator = layout.first_rows[0], layout.source.separator
    plain = [at for at, cell in enumerate(first) if _PLAIN.fullmatch(cell)]
    lines = _plain_lines(layout)
    if not (plain and lines) or options.skip_rows or options.decimal:
        return None
    start, after = plain[0], layout.width - plain[-1] - 1
    values, sides = np.empty((len(lines), plain[-1] + 1 - start)), []
    height = 1 + BATCH_CELLS // layout.width
    for top in range(0, len(lines), height):
        batch = lines[top : top + height]
        for place, line in enumerate(batch if start or after else ()):
            *left, rest = line.split(separator, start)
            batch[place], *right = rest.rsplit(separator, after)
            sides.append(left + right)
        try:
            block = json_numbers(",".join(batch).replace(separator, ","))
            values[top : top + height] = block.reshape(len(batch), values.shape[1])
        except ValueError:
            return None
    # A float would round a longer id, and a row with no number at all may be a blank or a remark.
    lows, highs = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    if not -1e15 < lows.min() <= highs.max() < 1e15:
        return None
    layout.row_numbers += range(number, number + len(lines))
    return list(map("\0".join, zip(*sides, strict=True))), start, values


def _plain_lines(layout: Layout) -> list[str]:
    """The lines of data, if each is one full row with no quotes and no decimal comma."""
    (number, first), separator = layout.first_rows[0], layout.source.separator
    lines = [*layout.source.lines[number - 1 :]]
    while lines and not lines[-1]:
        lines.pop()
    if not lines or separator not in (",", "\t"):
        return []
    if first != [cell.strip() for cell in lines[0].split(separator)]:  # a cell above spans lines
        return []
    trouble = '"' if separator == "," else '",'
    gaps, header = layout.width - 1, separator.join(layout.names or ())
    is_plain = all(line.count(separator) == gaps and line != header for line in lines)
    return lines if is_plain and not any(sign in line for line in lines for sign in trouble) else []
