"""The PCA problem: a cloud of points, centred, and its covariance matrix S."""

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, reduce
from typing import Any

import numpy as np

from lab.core.arrays import EPS, Array
from lab.core.errors import InputError, listed

BLOCK_CELLS = 1 << 16
COPIED_CELLS = 1_000_000
SAFE_SPREAD = 1e30
MAX_MATRIX_SIDE = 20_000


class NotFinite(InputError):
    """A cell is missing or infinite. A caller that can do without the row may try again."""


class Problem:
    """Holds the data untouched, and computes the costly parts on first use.

    `centred` and `covariance` are in working units: (X − mean) / `scales`. The scales are the
    standard deviations when standardising, a power of two for data beyond 1e±30, and else 1.
    Multiply a variance in working units by `unit`² to get it in the data's.
    """

    def __init__(
        self, X: Any, *, scale: bool = False, ddof: int = 1, names: Sequence[str] | None = None
    ) -> None:
        self.X = as_matrix(X)
        if self.X.size <= COPIED_CELLS:  # results are lazy, and the caller may reuse the array
            self.X = self.X.copy(order="K")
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
        self._rescales = self._is_modest = self._is_far = False
        self.constant = np.zeros(self.d, dtype=bool)

        if self.scale and self._standardise_ordinary_data():
            return
        sample = self.X[:: max(1, self.X.size // BLOCK_CELLS)]
        with np.errstate(over="ignore"):
            spread = float(np.abs(sample - sample[0].astype(float)).max())
        offset = float(np.abs(self.mean).max())
        self._is_modest, self._is_far = offset < 10 * spread, offset > 1e4 * spread
        if spread == np.inf:
            raise InputError("The data spans more than a float64 can hold. Change its units.")
        if self.scale or self._is_far:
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
        if not self.constant.any():
            return []
        names = listed(repr(self.names[column]) for column in np.flatnonzero(self.constant))
        return [f"Left out as constant, with no spread to standardise by: {names}."]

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
        if self._arrived_centred:
            S = _sum_of_squares([self.X])
            S -= np.outer(self.n * self.mean, self.mean)
        else:
            S = _sum_of_squares(self.blocks())
        S /= self.divisor
        return S

    @cached_property
    def gram(self) -> Array:
        """XXᵀ over the divisor: it has S's eigenvalues, and is the smaller for a wide table."""
        if self._arrived_centred:
            G = _sum_of_squares([self.X.T])
            G -= G.mean(axis=0)
            G -= G.mean(axis=1, keepdims=True)
        else:
            G = _sum_of_squares(block.T for block in self._column_blocks())
        G /= self.divisor
        return G

    def weigh_rows(self, weights: Array) -> Array:
        """`weights @ centred`, without the centred copy."""
        weights = np.ascontiguousarray(weights)
        # Nothing is squared here, so a modest offset costs only a digit or two.
        if self._arrived_centred or (self._is_modest and self._is_plain):
            return np.asarray(weights @ self.X - np.outer(weights.sum(axis=1), self.mean))
        return np.hstack([weights @ block for block in self._column_blocks()])

    @cached_property
    def variances(self) -> Array:
        """The diagonal of S, without the rest of it."""
        if self.scale:
            return np.where(self.constant, 0.0, 1.0)
        if "covariance" in vars(self):
            return np.diag(self.covariance)
        return np.asarray(self._squares() / self.divisor)

    def centre(self, rows: Array, columns: slice = slice(None)) -> Array:
        """These rows in working units, as a new float64 array. They may be cut to `columns`."""
        return self._centre(rows, lambda vector: vector[columns])

    def _centre(self, rows: Array, fit: Callable[[Array], Array]) -> Array:
        if rows.dtype == np.float64:
            centred: Array = rows - fit(self.mean)
        elif rows.dtype.kind in "iu" and self._is_far and np.abs(self.mean).max() < 9e18:
            # Past 2⁵³ a float skips whole numbers, so take the bulk off before converting.
            whole = np.round(fit(self.mean))
            centred = (rows.astype(np.int64) - whole.astype(np.int64)) - (fit(self.mean) - whole)
        else:  # NumPy is slow to convert and subtract in one go
            centred = rows.astype(np.float64)
            centred -= fit(self.mean)
        if self._mean_error is not None:
            centred -= fit(self._mean_error)
        if self._rescales:
            centred /= fit(self.scales)
        return centred

    def blocks(self) -> Iterator[Array]:
        """The centred rows, a few at a time, so that no second copy of the table is held."""
        if self.X.size <= BLOCK_CELLS:
            yield self.centre(self.X)
            return
        height = self._block_length(self.d)
        fold = self._fold()
        height -= height % fold
        places = np.arange(fold * self.d) % self.d
        for top in range(0, self.n, height):
            rows = self.X[top : top + height]
            if fold == 1 or len(rows) < height:
                yield self.centre(rows)
            else:
                folded = rows.reshape(-1, fold * self.d)
                yield self._centre(folded, lambda v: v[places]).reshape(-1, self.d)

    def _column_blocks(self) -> Iterator[Array]:
        """The centred columns, a few at a time: `blocks` for a wide table."""
        width = self._block_length(self.n)
        cuts = (slice(left, left + width) for left in range(0, self.d, width))
        return (self.centre(self.X[:, cut], cut) for cut in cuts)

    def in_data_units(self, variances: Array) -> Array:
        return variances * self.unit * self.unit

    @property
    def _is_plain(self) -> bool:
        """Whether BLAS can use the caller's array as it stands."""
        return self.X.flags.forc and self.X.dtype == np.float64 and not self._rescales

    @cached_property
    def _arrived_centred(self) -> bool:
        """Whether every mean is lost in its column's spread, so that nothing can cancel."""
        if self.X.size <= BLOCK_CELLS or self.n < 128 or not self._is_plain:
            return False
        # These rows hold only part of a column's squares, so mean² ≤ variance is certain.
        squares = ((self.X[:: self.n // 64] - self.mean) ** 2).sum(axis=0)
        return bool((self.n * self.mean**2 <= squares).all())

    def _block_length(self, side: int) -> int:
        """Narrow blocks fit the cache. Others are few: on a busy machine, BLAS's threads lose
        milliseconds to every call. All are long enough that a product outweighs adding it up."""
        cells = BLOCK_CELLS if side < 16 else min(max(BLOCK_CELLS, self.X.size // 16), 1 << 21)
        return int(max(cells // side, min(2 * side, 2560)))

    def _fold(self) -> int:
        """How many rows to lay end to end: NumPy's loops are slow along short rows."""
        if self.X.size < 4 * BLOCK_CELLS or not self.X.flags.c_contiguous:
            return 1
        return min(max(1, 8192 // self.d), self.n)

    def _column_means(self) -> Array:
        fold = self._fold()
        with np.errstate(over="ignore", invalid="ignore"):
            if fold == 1:
                sums = _column_sums(self.X)
            else:
                whole = self.n - self.n % fold
                folded = _column_sums(self.X[:whole].reshape(-1, fold * self.d))
                sums = np.vstack([folded.reshape(fold, self.d), self.X[whole:]]).sum(axis=0)
        # One bad cell spoils its column's sum, so the cells need no pass of their own.
        for column in (~np.isfinite(sums)).nonzero()[0]:
            for row in np.flatnonzero(~np.isfinite(self.X[:, column])):
                state = "missing (NaN)" if np.isnan(self.X[row, column]) else "infinite"
                raise NotFinite(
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
        ends = np.stack([self.X.min(axis=0), self.X.max(axis=0)])
        width = np.ptp(self.centre(ends), axis=0)
        rounding = 2 * EPS * np.abs(ends).max(axis=0) if ends.dtype.kind == "f" else 0
        constant = width <= rounding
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


def _column_sums(X: Array) -> Array:
    if X.dtype == np.float64 and X.flags.forc:  # BLAS reads memory on every core
        return np.asarray(np.ones(len(X)) @ X)
    return np.asarray(np.einsum("ij->j", X, dtype=np.float64, casting="same_kind"))


def _sum_of_squares(blocks: Iterable[Array]) -> Array:
    return np.asarray(reduce(operator.iadd, (block.T @ block for block in blocks)))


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
