"""Finds a table in its file: the header, and the rows of data under it."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from itertools import chain, islice

from lab.core.errors import InputError, listed
from lab.data.reader.cells import Row, Source, trimmed
from lab.data.reader.header import Header, Top, find_header
from lab.data.reader.numbers import MISSING, is_word
from lab.data.reader.question import Choice, Question
from lab.data.table import ReadingOptions

SAMPLE_ROWS = 60
WIDE_SAMPLE_ROWS, WIDE_CELLS = 12, 1000
_FOOTNOTE = re.compile(r"# |※|(sources?|notes?|quelle|出典|出所|注) ?[:：.]", re.IGNORECASE)


class Layout:
    """The table's `names`, if it has any, and its `body`: rows that are all `width` cells long."""

    def __init__(self, source: Source, options: ReadingOptions) -> None:
        self._source = source
        self.notes = list(source.notes)
        skipped = set(options.skip_rows or ())
        rows = self._without(source.rows, skipped) if skipped else source.rows
        sample = _sample(rows)
        self._refuse_quoted_rows(sample)
        self._top = Top(source.name, sample)
        self._header: Header = find_header(self._top, options.header)
        self.notes += self._header.notes
        first_rows = sample[self._header.first :]
        if not first_rows:
            raise InputError(f"{source.name} has a header but no rows.")
        self.names = self._aligned(self._header.names, [cells for _, cells in first_rows])
        self.width = len(self.names) if self.names else self._usual_width(first_rows)
        self.row_numbers: list[int] = []
        self.with_doubled_tabs: list[Row] = []
        self.body = self._body(chain(first_rows, rows))

    def too_long(self, number: int, cells: list[str]) -> Question:
        return Question(
            f"{self._source.name}, row {number}: there are {len(cells)} cells, but the table has "
            f"{self.width} columns. Correct the row; a cell that holds a separator needs quotes.",
            Choice("Leave the row out", {"skip_rows": [number]}),
        )

    def _without(self, rows: Iterator[Row], skipped: set[int]) -> Iterator[Row]:
        met = set()
        for row in rows:
            if row[0] in skipped:
                met.add(row[0])
            else:
                yield row
        self.notes.append(skipped_note(skipped, met))

    def _refuse_quoted_rows(self, sample: list[Row]) -> None:
        if any(len(cells) > 1 for _, cells in sample):
            return
        last = [cells[0] for _, cells in sample[-5:]]
        for separator in ",;\t":
            # A lone column of 1,5 is told from whole rows in quotes by its header.
            if last and separator in sample[0][1][0] and all(separator in cell for cell in last):
                raise InputError(
                    f'{self._source.name}: each whole row is inside quotes, as in "{last[-1]:.60}'
                    '", so it is one cell. Remove the quotes. In a spreadsheet, split the column '
                    "with Text to Columns, and save it again."
                )

    def _aligned(self, names: list[str] | None, rows: list[list[str]]) -> list[str] | None:
        """Two programs write a header that is one cell longer or shorter than the rows."""
        if names is None:
            return None
        lengths = set(map(len, rows))
        if lengths == {len(names) - 1} and names[0] == "#":  # np.savetxt
            return names[1:]
        if lengths == {len(names) + 1} and any(row[-1] for row in rows):  # R's write.table
            firsts = [row[0] for row in rows]
            counted = firsts == [str(place + 1) for place in range(len(rows))]
            numbered = self._source.separator != "," and "".join(firsts).isdecimal()
            distinct = len(set(firsts) - MISSING) == len(firsts)
            if distinct and (counted or numbered or all(map(is_word, firsts))):
                return ["", *names]
        return [names[0].removeprefix("# "), *names[1:]]

    def _usual_width(self, rows: list[Row]) -> int:
        lengths = Counter(len(cells) for _, cells in rows)
        if len(lengths) < len(rows):
            return lengths.most_common(1)[0][0]
        return max(lengths)

    def _body(self, rows: Iterable[Row]) -> Iterator[list[str]]:
        asides = []
        header = self._header.as_typed
        for number, cells in rows:
            is_full = len(cells) == self.width and cells[-1].strip() and "#" not in cells[0]
            if not is_full or (header and cells[0].strip() == header[0]):
                cells = trimmed(cells)
                if self._is_aside(cells):
                    asides.append(number)
                    continue
                cells = self._fitted(number, cells)
            self.row_numbers.append(number)
            yield cells
        if asides:
            self.notes.append(f"Left out as a line of text or a repeated header: {_rows(asides)}.")

    def _is_aside(self, cells: list[str]) -> bool:
        if cells == self._header.as_typed or _FOOTNOTE.match(cells[0]):
            return True
        alone = self.width > 1 and is_word(cells[0]) and not any(cells[1:])
        return alone and (len(cells) == 1 or 0 in self._top.numeric)

    def _fitted(self, number: int, cells: list[str]) -> list[str]:
        if not any(cells[self.width :]):
            return cells[: self.width] + [""] * (self.width - len(cells))
        filled = list(filter(None, cells))
        if self._source.separator != "\t" or len(filled) != self.width:
            raise self.too_long(number, cells)
        self.with_doubled_tabs.append((number, cells))
        return filled


def _sample(rows: Iterator[Row]) -> list[Row]:
    """The first rows, which show the layout. A few are enough where they are very long."""
    sample = list(islice(rows, WIDE_SAMPLE_ROWS))
    if sample and len(sample[-1][1]) < WIDE_CELLS:
        sample += islice(rows, SAMPLE_ROWS - WIDE_SAMPLE_ROWS)
    return [(number, trimmed(cells)) for number, cells in sample]


def skipped_note(numbers: set[int], present: Container[int]) -> str:
    if absent := [number for number in sorted(numbers) if number not in present]:
        raise InputError(f"There is nothing to leave out in {_rows(absent)}. Rows count from 1.")
    return f"Left out as asked: {_rows(sorted(numbers))}."


def _rows(numbers: list[int]) -> str:
    return ("row " if len(numbers) == 1 else "rows ") + listed(map(str, numbers))
