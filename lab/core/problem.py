"""The PCA problem: a cloud of points, its mean, and its covariance matrix S.

The first principal component is the unit vector w along which the points vary most. Their
variance along w is wᵀSw, so every solver in the lab is a way to maximise that number.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from lab.core.arrays import Array
from lab.core.centring import Centring
from lab.core.errors import InputError, listed
from lab.core.inputs import as_matrix, variable_names
from lab.core.snapshot import Snapshot

# Of S. Past the smaller limit, S for a table of few rows would take far more room than the table.
MAX_MATRIX_SIDE, MAX_SIDE_IF_WIDE = 20_000, 5_000


class Problem:
    """The data X, with a row for each of n observations and a column for each of d variables.

    PCA works on the centred data, X − mean. A variance is a sum of squares divided by n − `ddof`.
    With `scale`, each variable is also divided by its standard deviation.

    Data so large or so small that its squares would not fit in a float is divided by a `unit`,
    which is otherwise 1. After all this the data is in *working units*: (X − mean) / scales.
    """

    def __init__(
        self, X: Any, *, scale: bool = False, ddof: int = 1, names: Sequence[str] | None = None
    ) -> None:
        rows = as_matrix(X)
        self.n, self.d = rows.shape
        if self.n < 2:
            raise InputError(f"PCA needs at least two rows, and the data has {self.n}.")
        if ddof not in range(self.n):
            raise InputError(f"ddof must be a whole number from 0 to {self.n - 1}, not {ddof!r}.")

        if names is None:
            names = getattr(X, "columns", None)  # a DataFrame brings its own
        self.names = variable_names(names, self.d)
        self.scale = bool(scale)
        self.ddof = ddof
        self.divisor = self.n - ddof
        self.snapshot = Snapshot(rows)  # so that a later change to X cannot reach the results

        self.centring = Centring(rows, self.names, self.divisor, standardise=self.scale)
        self.mean = self.centring.mean  # rows.mean(axis=0), without rounding or overflow
        self.scales = self.centring.scales
        self.unit = self.centring.unit
        self.constant = self.centring.constant  # the columns with no spread to standardise by

    @property
    def X(self) -> Array:
        """The data as it was given."""
        return self.snapshot.read()

    def centre(self, rows: Array) -> Array:
        """These rows in working units: (rows − mean) / scales."""
        return self.centring.apply(rows)

    @cached_property  # computed when it is first asked for, and then kept
    def centred(self) -> Array:
        return self.centre(self.X)

    @cached_property
    def covariance(self) -> Array:
        """S, whose entry (i, j) is the covariance of the variables i and j.

        The mean is taken off before anything is squared. The shortcut XᵀX − n·mean·meanᵀ
        subtracts two huge numbers when the cloud is far from the origin, and leaves only rounding.
        """
        self.check_covariance_fits()
        return np.asarray(self.centred.T @ self.centred / self.divisor)

    @cached_property
    def variances(self) -> Array:
        """The variance of each variable, which is the diagonal of S."""
        if self.scale:
            return np.where(self.constant, 0.0, 1.0)
        return np.asarray(self.centring.sums_of_squares(self.X) / self.divisor)

    def in_data_units(self, variances: Array) -> Array:
        """Variances in working units, converted back to the units of the data."""
        return np.asarray(variances * self.unit * self.unit)

    def check_covariance_fits(self) -> None:
        if obstacle := self.why_covariance_cannot_fit():
            raise InputError(obstacle)

    def why_covariance_cannot_fit(self) -> str | None:
        limit = MAX_SIDE_IF_WIDE if self.d > 4 * self.n else MAX_MATRIX_SIDE
        if self.d <= limit:
            return None
        return (
            f"A covariance matrix of {self.d:,} variables is past the limit of {limit:,} for a "
            f"table of {self.n:,} rows. Use the solver svd or auto, which do without it."
        )

    @property
    def description(self) -> str:
        matrix = "correlation" if self.scale else "covariance"
        divisor = f"n − {self.ddof}" if self.ddof else "n"
        return f"the {matrix} matrix, divisor {divisor}"

    @property
    def notes(self) -> list[str]:
        if not self.constant.any():
            return []
        names = listed(repr(self.names[column]) for column in np.flatnonzero(self.constant))
        return [f"Left out as constant, with no spread to standardise by: {names}."]
