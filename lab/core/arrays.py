"""Names for the array types, and tables held as plain columns."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd

type Array = NDArray[Any]
type Iterates = Iterator[Array]  # what an iterative solver yields
EPS = float(np.finfo(np.float64).eps)

# A table by column, for the code that runs in a browser, where there is no pandas.
type Columns = dict[str, Array]


def as_columns(table: Mapping[str, Any]) -> Columns:
    """Make arrays of equal length from lists, arrays and single values, which are repeated."""
    arrays = {name: np.asarray(values) for name, values in table.items()}
    length = max((len(array) for array in arrays.values() if array.ndim), default=1)
    return {
        name: np.broadcast_to(array.astype(object) if array.dtype.kind == "U" else array, length)
        for name, array in arrays.items()
    }


def to_frame(table: Columns) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(table)


def read_only(array: Array) -> Array:
    view = array.view()
    view.flags.writeable = False
    return view
