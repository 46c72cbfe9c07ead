"""Finds the data's mean and scales, with the care that extreme numbers need."""

from collections.abc import Iterator, Sequence

import numpy as np

from lab.core.arrays import EPS, Array
from lab.core.errors import InputError

BLOCK_CELLS = 1 << 16  # worked on at a time, so that no second copy of a large table is held
SAFE_SPREAD = 1e30  # up to this, and down to its inverse, even a solver's S⁴ fits in a float


class NotFinite(InputError):
    """A cell is missing or infinite. A caller that can do without the row may try again."""


class Centring:
    """The map from the data's units to working units, row ↦ (row − mean) / scales."""

    def __init__(self, X: Array, names: Sequence[str], divisor: int, *, standardise: bool) -> None:
        n, d = X.shape
        self.mean = _column_means(X, names)
        self.scales = np.ones(d)
        self.unit = 1.0
        self.constant = np.zeros(d, dtype=bool)
        self.rescales = False
        self.is_near_origin = False
        self._is_far = False
        self._mean_error: Array | None = None
        if standardise and self._standardise_ordinary_data(X, divisor):
            return

        spread = _rough_spread(X)
        offset = float(np.abs(self.mean).max())
        self.is_near_origin = offset < 10 * spread
        self._is_far = offset > 1e4 * spread
        if standardise or self._is_far:
            # Far from the origin, the rounding in the mean is itself a sizeable offset.
            self._mean_error = sum(block.sum(axis=0) for block in self.blocks(X)) / n
        if standardise:
            self._standardise(X, divisor)
        elif not 1 / SAFE_SPREAD < spread < SAFE_SPREAD:
            self._choose_unit(X)

    def apply(self, rows: Array, columns: slice | Array = slice(None)) -> Array:
        """The rows in working units, as a new float64 array. `columns` says which they hold."""
        mean = self.mean[columns]
        if rows.dtype == np.float64:
            centred: Array = rows - mean
        elif rows.dtype.kind in "iu" and self._is_far and np.abs(mean).max() < 9e18:
            # Past 2⁵³ a float skips whole numbers, so take the bulk off before converting.
            whole = np.round(mean)
            centred = (rows.astype(np.int64) - whole.astype(np.int64)) - (mean - whole)
        else:  # NumPy is slow to convert and subtract in one go
            centred = rows.astype(np.float64)
            centred -= mean
        if self._mean_error is not None:
            centred -= self._mean_error[columns]
        if self.rescales:
            centred /= self.scales[columns]
        return centred

    def sums_of_squares(self, X: Array) -> Array:
        """Of each column, in working units."""
        return np.asarray(sum(np.einsum("ij,ij->j", block, block) for block in self.blocks(X)))

    def blocks(self, X: Array, height: int | None = None) -> Iterator[Array]:
        """The rows in working units, about `height` at a time."""
        n, d = X.shape
        joined = _rows_end_to_end(X)
        height = height or max(BLOCK_CELLS // d, 8)
        height -= height % joined
        columns = np.arange(joined * d) % d
        for top in range(0, n, height):
            rows = X[top : top + height]
            if joined == 1 or len(rows) < height:
                yield self.apply(rows)
            else:
                long_rows = rows.reshape(-1, joined * d)
                yield self.apply(long_rows, columns).reshape(-1, d)

    def _standardise_ordinary_data(self, X: Array, divisor: int) -> bool:
        """One pass is enough, unless a column is constant, far from zero or of extreme size."""
        with np.errstate(over="ignore", invalid="ignore"):
            deviations = np.sqrt(self.sums_of_squares(X) / divisor)
        floor = np.maximum(1 / SAFE_SPREAD, 1e-3 * np.abs(self.mean))
        if ((floor < deviations) & (deviations < SAFE_SPREAD)).all():
            self.scales, self.rescales = deviations, True
        return self.rescales

    def _standardise(self, X: Array, divisor: int) -> None:
        widths, self.constant = self._widths(X)
        # Dividing by the width first keeps the squares in range; infinity zeroes a column.
        self.scales, self.rescales = np.where(self.constant, np.inf, widths), True
        squares = np.where(self.constant, 1, self.sums_of_squares(X))
        self.scales = self.scales * np.sqrt(squares / divisor)

    def _choose_unit(self, X: Array) -> None:
        width = self._widths(X)[0].max()
        if not 1e-153 < width < 1e154:
            raise InputError(
                f"The data spans {width:.1e}, so its variance does not fit in a float64. "
                "Change its units, or standardise it."
            )
        if not 1 / SAFE_SPREAD <= width <= SAFE_SPREAD:
            self.unit = float(2.0 ** np.round(np.log2(width)))  # a power of two divides exactly
            self.scales, self.rescales = self.scales * self.unit, True

    def _widths(self, X: Array) -> tuple[Array, Array]:
        """Each column's range, and whether that range is no more than rounding."""
        ends = np.stack([X.min(axis=0), X.max(axis=0)])
        widths = np.ptp(self.apply(ends), axis=0)
        rounding = 2 * EPS * np.abs(ends).max(axis=0) if ends.dtype.kind == "f" else 0
        constant = widths <= rounding
        if constant.all():
            raise InputError("All rows are identical, so there is no variance to analyse.")
        return widths, constant


def _rough_spread(X: Array) -> float:
    sample = X[:: max(1, X.size // BLOCK_CELLS)]
    with np.errstate(over="ignore"):
        spread = float(np.abs(sample - sample[0].astype(float)).max())
    if spread == np.inf:
        raise InputError("The data spans more than a float64 can hold. Change its units.")
    return spread


def _rows_end_to_end(X: Array) -> int:
    """How many rows to treat as one long row: NumPy's loops are slow along short ones."""
    if X.size < 4 * BLOCK_CELLS or not X.flags.c_contiguous:
        return 1
    return int(min(max(1, 8192 // X.shape[1]), len(X)))


def _column_means(X: Array, names: Sequence[str]) -> Array:
    n, d = X.shape
    with np.errstate(over="ignore", invalid="ignore"):
        if (joined := _rows_end_to_end(X)) == 1:
            sums = _column_sums(X)
        else:
            whole = n - n % joined
            long_sums = _column_sums(X[:whole].reshape(-1, joined * d))
            sums = np.vstack([long_sums.reshape(joined, d), X[whole:]]).sum(axis=0)
    # One bad cell spoils its column's sum, so the cells need no pass of their own.
    for column in (~np.isfinite(sums)).nonzero()[0].tolist():
        for row in np.flatnonzero(~np.isfinite(X[:, column])):
            state = "missing (NaN)" if np.isnan(X[row, column]) else "infinite"
            raise NotFinite(
                f"The cell in row {row + 1}, column {names[column]!r} is {state}. "
                "PCA needs finite numbers: correct the cell or remove its row."
            )
        raise InputError(f"Column {names[column]!r} is too large to sum. Rescale it.")
    return np.asarray(sums / n)


def _column_sums(X: Array) -> Array:
    if X.dtype == np.float64 and X.flags.forc:  # BLAS reads memory on every core
        return np.asarray(np.ones(len(X)) @ X)
    return np.asarray(np.einsum("ij->j", X, dtype=np.float64, casting="same_kind"))
