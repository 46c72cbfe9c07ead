"""The PCA problem: a cloud of points, centred, and its covariance matrix S."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from lab.core.arrays import EPS, Array
from lab.core.errors import InputError

BLOCK_CELLS = 1 << 16
SAFE_SPREAD = 1e30
MAX_MATRIX_SIDE = 20_000


class Problem:
    """Holds the caller's array untouched, and computes the costly parts on first use.

    `centred` and `covariance` are in working units: (X − mean) / `scales`. The scales are the
    standard deviations when standardising, a power of two for data beyond 1e±30, and else 1.
    Multiply a variance in working units by `unit`² to get it in the data's.
    """

    def __init__(
        self, X: Any, *, scale: bool = False, ddof: int = 1, names: Sequence[str] | None = None
    ) -> None:
        self.X = as_matrix(X)
        self.n, self.d = self.X.shape
        self.scale, self.ddof, self.divisor = bool(scale), ddof, self.n - ddof
        self.names = variable_names(getattr(X, "columns", None) if names is None else names, self.d)
        if self.n < 2:
            raise InputError(f"PCA needs at least two rows, and the data has {self.n}.")
        if ddof not in range(self.n):
            raise InputError(f"ddof must be a whole number from 0 to {self.n - 1}, not {ddof!r}.")

        self.mean = self._column_means()
        self._mean_error: Array | None = None
        self.unit, self.scales = 1.0, np.ones(self.d)
        self._rescales = False
        self.constant = np.zeros(self.d, dtype=bool)

        if self.scale and self._standardise_ordinary_data():
            return
        sample = self.X[:: max(1, self.X.size // BLOCK_CELLS)]
        spread = float(np.abs(sample - sample[0].astype(float)).max())
        if self.scale or np.abs(self.mean).max() > 1e4 * spread:
            # Far from the origin, the rounding in the mean is itself a sizeable offset.
            self._mean_error = sum(block.sum(axis=0) for block in self.blocks()) / self.n
        if self.scale or not 1 / SAFE_SPREAD < spread < SAFE_SPREAD:
            self._choose_scales()

    @property
    def description(self) -> str:
        matrix = "correlation" if self.scale else "covariance"
        return f"the {matrix} matrix, divisor " + (f"n − {self.ddof}" if self.ddof else "n")

    @property
    def notes(self) -> list[str]:
        names = [repr(self.names[column]) for column in np.flatnonzero(self.constant)]
        if not names:
            return []
        return [f"Left out as constant, with no spread to standardise by: {', '.join(names)}."]

    @cached_property
    def centred(self) -> Array:
        return self.centre(self.X)

    @cached_property
    def covariance(self) -> Array:
        """S, from centred blocks: XᵀX − n·mean·meanᵀ would cancel away an offset cloud."""
        if self.d > MAX_MATRIX_SIDE:
            raise InputError(
                f"A covariance matrix of {self.d:,} variables is past the limit of "
                f"{MAX_MATRIX_SIDE:,}. Use the solver svd or auto, which do without it."
            )
        S = np.zeros((self.d, self.d))
        for block in self.blocks():
            S += block.T @ block
        S /= self.divisor
        return S

    @cached_property
    def variances(self) -> Array:
        """The diagonal of S, without the rest of it."""
        return np.where(self.constant, 0.0, 1.0) if self.scale else self._squares() / self.divisor

    def centre(self, rows: Array, columns: slice = slice(None)) -> Array:
        """These rows in working units, as a new float64 array. They may be cut to `columns`."""
        centred: Array = rows - self.mean[columns]
        if self._mean_error is not None:
            centred -= self._mean_error[columns]
        if self._rescales:
            centred /= self.scales[columns]
        return centred

    def blocks(self) -> Iterator[Array]:
        """The centred rows, a few at a time, so that no second copy of the table is held."""
        # Small enough for the cache, yet tall enough that a block's product outweighs adding it up.
        height = max(BLOCK_CELLS // self.d, min(4 * self.d, 2560))
        return (self.centre(self.X[top : top + height]) for top in range(0, self.n, height))

    def column_blocks(self) -> Iterator[Array]:
        """The centred columns, a few at a time: `blocks` for a wide table."""
        width = max(BLOCK_CELLS // self.n, min(4 * self.n, 2560))
        cuts = (slice(left, left + width) for left in range(0, self.d, width))
        return (self.centre(self.X[:, cut], cut) for cut in cuts)

    def in_data_units(self, variances: Array) -> Array:
        return variances * self.unit * self.unit

    def _column_means(self) -> Array:
        with np.errstate(over="ignore", invalid="ignore"):
            sums: Array = np.einsum("ij->j", self.X, dtype=np.float64, casting="same_kind")
        # One bad cell spoils its column's sum, so the cells need no pass of their own.
        for column in np.flatnonzero(~np.isfinite(sums)):
            for row in np.flatnonzero(~np.isfinite(self.X[:, column])):
                state = "missing (NaN)" if np.isnan(self.X[row, column]) else "infinite"
                raise InputError(
                    f"The cell in row {row + 1}, column {self.names[column]!r} is {state}. "
                    "PCA needs finite numbers: correct the cell or remove its row."
                )
            raise InputError(f"Column {self.names[column]!r} is too large to sum. Rescale it.")
        return np.asarray(sums / self.n)

    def _squares(self) -> Array:
        return np.asarray(sum(np.einsum("ij,ij->j", block, block) for block in self.blocks()))

    def _standardise_ordinary_data(self) -> bool:
        """One pass is enough, unless a column is constant, far from zero or of extreme size."""
        with np.errstate(over="ignore", invalid="ignore"):
            spread = np.sqrt(self._squares() / self.divisor)
        floor = np.maximum(1 / SAFE_SPREAD, 1e-3 * np.abs(self.mean))
        if ((floor < spread) & (spread < SAFE_SPREAD)).all():
            self.scales, self._rescales = spread, True
        return self._rescales

    def _choose_scales(self) -> None:
        low, high = self.X.min(axis=0).astype(float), self.X.max(axis=0).astype(float)
        width = high - low
        constant = width <= 2 * EPS * np.maximum(np.abs(low), np.abs(high))
        if constant.all():
            raise InputError("All rows are identical, so there is no variance to analyse.")
        if self.scale:
            self.constant = constant
            # Dividing by the width first keeps the squares in range; infinity zeroes a column.
            self.scales, self._rescales = np.where(constant, np.inf, width), True
            squares = np.where(constant, 1, self._squares())
            self.scales = self.scales * np.sqrt(squares / self.divisor)
        elif not 1e-153 < width.max() < 1e154:
            raise InputError(
                f"The data spans {width.max():.1e}, so its variance does not fit in a float64. "
                "Change its units, or standardise it."
            )
        elif not 1 / SAFE_SPREAD <= width.max() <= SAFE_SPREAD:
            self.unit = float(2.0 ** np.round(np.log2(width.max())))
            self.scales, self._rescales = self.scales * self.unit, True


def as_matrix(X: Any) -> Array:
    """The data as a two-dimensional array of real numbers, copied only if it must be."""
    if np.ma.isMaskedArray(X):
        X = np.ma.filled(X.astype(float), np.nan)
    try:
        matrix = np.asarray(X)
        if matrix.dtype.kind not in "fiucmM" or matrix.dtype == np.longdouble:
            matrix = matrix.astype(np.float64)
    except (ValueError, TypeError, OverflowError) as error:
        raise InputError(f"The data must be numbers, in rows of equal length: {error}") from None
    if matrix.dtype.kind not in "fiu":
        raise InputError(f"The data must be real numbers, not {matrix.dtype}.")
    if matrix.ndim != 2 or matrix.shape[1] == 0:
        raise InputError(
            "The data must be a table with a row for each observation and a column for each "
            f"variable, but its shape is {matrix.shape}."
        )
    return matrix


def variable_names(names: Sequence[Any] | None, d: int) -> list[str]:
    if names is None:
        return ["x", "y", "z"][:d] if d <= 3 else [f"x{column + 1}" for column in range(d)]
    if len(names) != d:
        raise InputError(f"There are {len(names)} names for {d} variables.")
    return [str(name) for name in names]
