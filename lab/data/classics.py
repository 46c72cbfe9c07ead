"""Fixed tables: two that can be worked by hand, and four well-known public ones."""

from functools import cache
from pathlib import Path

import numpy as np

from lab.data.sets import data_set
from lab.data.table import Table


@cache
def _bundled(name: str, label: str, credit: str) -> Table:
    """The lab's own files are known to be clean: a header, and the label in the first column."""
    path = Path(__file__).parent / "bundled" / f"{name}.csv"
    cells = np.loadtxt(path, dtype=object, delimiter=",", encoding="utf-8")
    values = cells[1:, 1:].astype(float)
    values.flags.writeable = False  # it is shared by every caller
    return Table(values, list(cells[0, 1:]), {label: cells[1:, 0]}, credit=credit)


@data_set
def six_points() -> Table:
    """Six points near a line, few enough to work by hand."""
    return Table(np.array([[2, 1], [3, 2], [4, 2.2], [5, 3.2], [6, 3.9], [7, 5]]), ["x", "y"])


@data_set
def pearson_1901() -> Table:
    """The ten points of the paper that introduced the method."""
    x = [0, 0.9, 1.8, 2.6, 3.3, 4.4, 5.2, 6.1, 6.5, 7.4]
    y = [5.9, 5.4, 4.4, 4.6, 3.5, 3.7, 2.8, 2.8, 2.4, 1.5]
    credit = "K. Pearson (1901), On lines and planes of closest fit to systems of points in space."
    return Table(np.column_stack([x, y]), ["x", "y"], credit=credit)


@data_set
def iris() -> Table:
    """Four measurements, in cm, of 150 iris flowers of three species."""
    credit = "Measured by E. Anderson and published by R. A. Fisher (1936); scikit-learn's copy."
    return _bundled("iris", "species", credit)


@data_set
def wine() -> Table:
    """Thirteen chemical measurements, in mixed units, of 178 wines from three cultivars."""
    credit = (
        "M. Forina and others, through the UCI Machine Learning Repository; scikit-learn's copy."
    )
    return _bundled("wine", "cultivar", credit)


@data_set
def usarrests() -> Table:
    """Three arrest rates and the urban share of the 50 US states in 1973."""
    credit = "D. R. McNeil (1977), Interactive Data Analysis; from R's datasets package."
    return _bundled("usarrests", "state", credit)


@data_set
def digits() -> Table:
    """1,797 handwritten digits, as 8 × 8 pixels."""
    credit = "E. Alpaydin and C. Kaynak, through the UCI repository; scikit-learn's copy."
    return _bundled("digits", "digit", credit)
