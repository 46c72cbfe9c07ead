"""Table cells as people read them, in the terminal and on a page alike."""

from collections.abc import Iterable
from typing import Any

import numpy as np


def cell_text(value: Any) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, int | np.integer):
        return f"{value:,}"
    if isinstance(value, float | np.floating):
        return f"{value + 0.0:,.6g}"
    return str(value)


def reads_as_numbers(values: Iterable[Any]) -> bool:
    """Whether a column should be aligned to the right."""
    texts = (cell_text(value).lstrip("-−≤( ") for value in values)
    return all(text[0].isdigit() for text in texts if text)
