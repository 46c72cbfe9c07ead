"""The matrix S as solvers get it: `S @ w` works, for one run or many, and is counted."""

import numpy as np

from lab.core.arrays import Array

EINSUM_SIDE = 8  # past this many variables, BLAS wins
MAX_BATCHED_SIDE = 128  # past this, one run's products dwarf the overhead that batching saves


class Tally:
    """Matrix-vector products for each run. A pass over the data counts as one."""

    products = 0.0


class Matrix:
    """One run's matrix. `rows`, where given, satisfy S = rowsᵀ·rows."""

    __array_ufunc__ = None  # makes NumPy hand `w @ S` to this class

    def __init__(self, matrix: Array, rows: Array | None = None) -> None:
        self._matrix, self._rows, self.shape = matrix, rows, matrix.shape
        self.tally = Tally()
        self._recent: dict[bytes, Array] = {}

    def __matmul__(self, w: Array) -> Array:
        self.tally.products += w.size // len(w)
        if w.ndim > 1:
            return self._times_columns(w)
        product: Array = self._matrix @ w
        if len(w) > MAX_BATCHED_SIDE and len(self._recent) < 100:
            self._recent[w.tobytes()] = product.copy()
        return product

    def uncounted(self, iterates: Array) -> Array:
        """S @ iterates, for measuring. Many solvers have just made those very products."""
        recent, self._recent = self._recent, {}
        columns = iterates.reshape(len(iterates), -1).T
        known = [recent.get(column.tobytes()) for column in columns[:-1]] if recent else [None]
        if any(product is None for product in known):
            return self._times_columns(iterates)
        return np.array([*known, self._matrix @ columns[-1]]).T.reshape(iterates.shape)

    def _times_columns(self, w: Array) -> Array:
        # S is symmetric. This way round, each product is contiguous, as the iterates are.
        return np.asarray(w.reshape(len(w), -1).T @ self._matrix).T.reshape(w.shape)

    def __rmatmul__(self, w: Array) -> Array:
        return (self @ w.T).T

    def entries(self) -> Array:
        self.tally.products += len(self._matrix) / 3
        return self._matrix.copy()

    def mini_batches(self, rng: np.random.Generator, count: int) -> list["MiniBatch"]:
        if self._rows is None:
            raise TypeError("only a solver declared with stochastic=True gets the data's rows")
        count = min(count, len(self._rows))
        parts = np.array_split(rng.permutation(self._rows), count)
        return [MiniBatch(part, count, self.tally) for part in parts]


class MiniBatch:
    """The estimate of S from one of `count` equal parts of the rows."""

    def __init__(self, rows: Array, count: int, tally: Tally) -> None:
        self._rows, self._count, self._tally = rows, count, tally

    def __matmul__(self, w: Array) -> Array:
        self._tally.products += 1 / self._count
        return np.asarray(self._rows.T @ (self._rows @ w) * self._count)


class Stack:
    """A matrix for each run, given as (runs, d, d). Vectors have the runs as their last axis."""

    def __init__(self, matrices: Array) -> None:
        self._runs, _, side = matrices.shape
        self._small = side <= EINSUM_SIDE
        self._matrices = np.moveaxis(matrices, 0, -1).copy() if self._small else matrices
        self.tally = Tally()

    def __matmul__(self, w: Array) -> Array:
        self.tally.products += w.size // (len(w) * self._runs)
        return self.uncounted(w)

    def uncounted(self, w: Array) -> Array:
        if self._small:
            return np.einsum("ijr,j...r->i...r", self._matrices, w)  # type: ignore[no-any-return]
        runs_first = np.ascontiguousarray(w.reshape(len(w), -1, self._runs).transpose(2, 0, 1))
        products = (self._matrices @ runs_first).transpose(1, 2, 0)
        return np.ascontiguousarray(products).reshape(-1, *w.shape[1:])
