"""Tables are DataFrames. pandas is loaded with the first one, so a file is checked without it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

# A DataFrame, or the columns to make one from. A single value fills its whole column.
type Tabular = pd.DataFrame | Mapping[str, Any]


def as_frame(table: Tabular) -> pd.DataFrame:
    import pandas as pd

    return table if isinstance(table, pd.DataFrame) else pd.DataFrame(dict(table))


def from_rows(rows: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(list(rows))


def stacked(tables: Iterable[Tabular]) -> pd.DataFrame:
    """One table under another. Where one lacks a column, its cells are empty."""
    import pandas as pd

    frames = [as_frame(table) for table in tables]
    if not frames:
        return pd.DataFrame()
    # A table without rows has no types to speak of, and must not change those of the others.
    filled = [frame for frame in frames if len(frame)] or frames[:1]
    return pd.concat(filled, ignore_index=True)


def by_case(tables: Mapping[str, Tabular | None]) -> pd.DataFrame:
    """One table from each case's, with a `case` column if the cases have labels."""
    frames = {case: as_frame(table) for case, table in tables.items() if table is not None}
    return stacked(
        {"case": case, **frame} if case else frame
        for case, frame in frames.items()
        if len(frame.columns)
    )
