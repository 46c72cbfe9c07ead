"""A data set, wherever it came from."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator

from lab.core.arrays import Array
from lab.core.options import Count, Strict


@dataclass(frozen=True)
class Table:
    values: Array  # (n, d): a row for each observation
    names: list[str]
    labels: dict[str, Array] = field(default_factory=dict)  # text columns, a cell for each row
    notes: list[str] = field(default_factory=list)  # what was left out or assumed
    rows_dropped: int = 0
    credit: str = ""
    population: Array | None = None  # the covariance matrix that a generator drew from
    rows: Array | None = None  # where the reader found these rows among the data, from 0


def _as_list(value: Any) -> Any:
    if value is None:
        return None
    items = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return [item.item() if isinstance(item, np.generic) else item for item in items]


Texts = Annotated[list[Annotated[str, BeforeValidator(str)]] | None, BeforeValidator(_as_list)]
RowNumbers = Annotated[list[Count] | None, BeforeValidator(_as_list)]


class ReadingOptions(Strict):
    """The table reader's options. Most are answers to its questions."""

    columns: Texts = None  # analyse only these
    exclude: Texts = None  # keep these as labels
    include: Texts = None  # analyse these as they are, with no question
    missing: Texts = None  # cells that stand for a missing value
    skip_rows: RowNumbers = None  # counted from 1, as a spreadsheet counts
    keep_rows: RowNumbers = None  # observations, though they look like totals
    sheet: str | None = None
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    header: bool | None = None
