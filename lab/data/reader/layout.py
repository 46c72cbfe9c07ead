"""Finds a table in its file: the names, and the rows of data under them."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import chain, islice

from lab.core.errors import InputError, listed
from lab.data.reader.cells import Row, Source
from lab.data.reader.header import find_header
from lab.data.reader.numbers import is_number, is_word
from lab.data.reader.question import Choice, Question
from lab.data.table import ReadingOptions

_FOOTNOTE = re.compile(r"# |※|(sources?|notes?|quelle|出典|出所|注) ?[:：.]", re.IGNORECASE)


class Layout:
    def __init__(self, source: Source, options: ReadingOptions) -> None:
        self.source, self.notes = source, list(source.notes)
        self._rows = self._without(set(options.skip_rows or ()))
        sample = list(islice(self._rows, 12))
        if sample and len(sample[-1][1]) < 1000:  # a few rows are enough where they are very long
            sample += islice(self._rows, 48)
        sample = [(number, [cell.strip() for cell in cells]) for number, cells in sample]
        self._header, start = find_header(source.name, sample, options.header, self.notes)
        self.first_rows = [row for row in sample if row[0] >= start]
        if all(cells == self._header for _, cells in self.first_rows):
            raise InputError(f"{source.name} has a header but no rows.")
        lengths = Counter(len(cells) for _, cells in self.first_rows)
        self.names = self._header and self._aligned(self._header, set(lengths))
        usual = max(lengths, key=lambda length: (lengths[length], length))
        self.width = len(self.names) if self.names else usual
        self.row_numbers: list[int] = []

    def body(self) -> Iterator[list[str]]:
        """The rows of data, each `width` cells long."""
        # A row of data may equal a header of numbers alone, such as 1,2,3.
        header = self._header if self._header and any(map(is_word, self._header)) else [""]
        asides = []
        has_gaps = any("" in c[: self.width] for _, c in self.first_rows if len(c) <= self.width)
        for number, cells in chain(self.first_rows, self._rows):
            if len(cells) != self.width or not cells[-1] or cells[0].strip() == header[0]:
                cells = [cell.strip() for cell in cells]
                if cells == header or self._is_text(cells):
                    asides.append(number)
                    continue
                if any(cells[self.width :]):
                    cells = self._undoubled(number, cells, has_gaps)
                cells = cells[: self.width] + [""] * (self.width - len(cells))
            self.row_numbers.append(number)
            yield cells
        if asides:
            self.notes.append(f"Left out as a line of text or a repeated header: {_rows(asides)}.")

    def _without(self, skipped: set[int]) -> Iterator[Row]:
        met = set()
        for row in self.source.rows:
            if row[0] in skipped:
                met.add(row[0])
            else:
                yield row
        self.notes += note_skipped(skipped, met)

    def _aligned(self, names: list[str], lengths: set[int]) -> list[str]:
        """NumPy's savetxt writes # before the names, and R gives the row names no heading."""
        if lengths == {len(names) - 1} and names[0] == "#":
            return names[1:]
        corner = self.first_rows[0][1][0]
        distinct = len({cells[0] for _, cells in self.first_rows}) == len(self.first_rows)
        is_short = lengths == {len(names) + 1} and any(cells[-1] for _, cells in self.first_rows)
        if is_short and distinct and (corner == "1" or is_word(corner)):
            return ["", *names]
        return [names[0].removeprefix("# "), *names[1:]]

    def _is_text(self, cells: list[str]) -> bool:
        """A footnote is, and so are words alone on their line that cannot be a row's label."""
        is_alone = self.width > 1 and is_word(cells[0]) and not any(cells[1:])
        is_no_label = len(cells) == 1 or is_number(self.first_rows[0][1][0])
        return bool(_FOOTNOTE.match(cells[0])) or (is_alone and is_no_label)

    def _undoubled(self, number: int, cells: list[str], has_gaps: bool) -> list[str]:
        """A doubled tab is a slip, in a table with no empty cells. Any other long row is asked."""
        filled = list(filter(None, cells))
        if self.source.separator == "\t" and len(filled) == self.width and not has_gaps:
            return filled
        raise Question(
            f"{self.source.name}, row {number}: there are {len(cells)} cells, but the table has "
            f"{self.width} columns. Correct the row; a cell that holds a separator needs quotes.",
            Choice("Leave the row out", {"skip_rows": [number]}),
        )


def note_skipped(numbers: set[int], present: Collection[int]) -> list[str]:
    if absent := [number for number in sorted(numbers) if number not in present]:
        raise InputError(f"There is nothing to leave out in {_rows(absent)}. Rows count from 1.")
    return [f"Left out as asked: {_rows(sorted(numbers))}."] if numbers else []


def _rows(numbers: list[int]) -> str:
    return ("row " if len(numbers) == 1 else "rows ") + listed(map(str, numbers))
