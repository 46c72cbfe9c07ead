"""A data set, wherever it came from."""

from dataclasses import dataclass, field
from typing import Literal

from lab.core.arrays import Array
from lab.core.options import Strict


@dataclass(frozen=True)
class Table:
    values: Array  # (n, d): a row for each observation
    names: list[str]
    labels: dict[str, Array] = field(default_factory=dict)  # text columns, a cell for each row
    notes: list[str] = field(default_factory=list)  # what was left out or assumed
    rows_dropped: int = 0
    credit: str = ""
    population: Array | None = None  # the covariance matrix that a generator drew from


class ReadingOptions(Strict):
    """The table reader's options, where they come from a file or a request."""

    columns: list[str] | None = None
    exclude: list[str] | None = None
    sheet: str | None = None
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    header: bool | None = None
