"""Products of the centred data, made a block at a time so that it is never held whole."""

import operator
from collections.abc import Iterable, Iterator
from functools import cached_property, reduce
from weakref import WeakKeyDictionary

import numpy as np

from lab.core.arrays import Array
from lab.core.centring import BLOCK_CELLS
from lab.core.problem import Problem

# Apart from `Problem.covariance`, or other solvers' last digits would depend on who ran first.
_covariances: WeakKeyDictionary[Problem, Array] = WeakKeyDictionary()
_grams: WeakKeyDictionary[Problem, Array] = WeakKeyDictionary()


def variances(problem: Problem) -> Array:
    """Each variable's variance, with no pass over the data where `auto` has already made S."""
    if problem in _covariances and not problem.scale:
        return np.diag(_covariances[problem])
    return problem.variances


class Blocks:
    """The centred data of one problem. Use it within one call, as it reads the data only once."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._X = problem.X

    def covariance(self) -> Array:
        problem = self._problem
        if self._X.size <= BLOCK_CELLS:
            return problem.covariance
        if problem not in _covariances:
            problem.check_covariance_fits()
            if self._arrived_centred:
                S = _sum_of_squares([self._X])
                S -= np.outer(problem.n * problem.mean, problem.mean)
            else:
                S = _sum_of_squares(self.of_rows())
            S /= problem.divisor
            _covariances[problem] = S
        return _covariances[problem]

    def gram(self) -> Array:
        """XXᵀ over the divisor: it has S's eigenvalues, and is the smaller for a wide table."""
        if self._problem not in _grams:
            if self._arrived_centred:
                G = _sum_of_squares([self._X.T])
                G -= G.mean(axis=0)
                G -= G.mean(axis=1, keepdims=True)
            else:
                G = _sum_of_squares(block.T for block in self._of_columns())
            G /= self._problem.divisor
            _grams[self._problem] = G
        return _grams[self._problem]

    def weigh_rows(self, weights: Array) -> Array:
        """`weights @ centred`."""
        weights = np.ascontiguousarray(weights)
        if self._may_centre_afterwards:
            shift = np.multiply.outer(weights.sum(axis=-1), self._problem.mean)
            return np.asarray(weights @ self._X - shift)
        return np.hstack([weights @ block for block in self._of_columns()])

    def times_covariance(self, rows: Array) -> Array:
        """`rows @ S`, without S."""
        product = sum(rows @ block.T @ block for block in self.of_rows())
        return np.asarray(product / self._problem.divisor)

    def of_rows(self) -> Iterator[Array]:
        """The centred rows, a few at a time."""
        return self._problem.centring.blocks(self._X, self._block_length(self._problem.d))

    def _of_columns(self) -> Iterator[Array]:
        n, d = self._X.shape
        width = self._block_length(n)
        cuts = (slice(left, left + width) for left in range(0, d, width))
        return (self._problem.centring.apply(self._X[:, cut], cut) for cut in cuts)

    def _block_length(self, side: int) -> int:
        """Narrow blocks fit the cache. Others are few: on a busy machine, BLAS's threads lose
        milliseconds to every call. All are long enough that a product outweighs adding it up."""
        cells = BLOCK_CELLS if side < 16 else min(max(BLOCK_CELLS, self._X.size // 16), 1 << 21)
        return int(max(cells // side, min(2 * side, 2560)))

    @property
    def _is_plain(self) -> bool:
        """Whether BLAS can use the caller's array as it stands."""
        X = self._X
        return X.flags.forc and X.dtype == np.float64 and not self._problem.centring.rescales

    @cached_property
    def _arrived_centred(self) -> bool:
        """Whether every mean is lost in its column's spread, so that nothing can cancel."""
        n, mean = self._problem.n, self._problem.mean
        if self._X.size <= BLOCK_CELLS or n < 128 or not self._is_plain:
            return False
        # These rows hold only part of a column's squares, so mean² ≤ variance is certain.
        squares = ((self._X[:: n // 64] - mean) ** 2).sum(axis=0)
        return bool((n * mean**2 <= squares).all())

    @property
    def _may_centre_afterwards(self) -> bool:
        """In a product that squares nothing, a modest offset costs only a digit or two."""
        return self._is_plain and (self._problem.centring.is_near_origin or self._arrived_centred)


def _sum_of_squares(blocks: Iterable[Array]) -> Array:
    return np.asarray(reduce(operator.iadd, (block.T @ block for block in blocks)))
