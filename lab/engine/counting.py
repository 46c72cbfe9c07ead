"""A stand-in for S, or for the rows X, that counts the work done with it, however it is spelt.

A product of S with a vector counts 1, and so does a pass over the data (Xᵀ·Xw). A matrix made
from S entry by entry, such as 2S or S − σ²I, goes on counting. Work that this class cannot see or
price turns the count to NaN: no count is better than a wrong one.
"""

from collections.abc import Callable, Iterator, Sequence
from math import prod
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from lab.core.arrays import Array, read_only
from lab.core.tally import Tally
from lab.engine.lockstep.arrays import Runs, is_foreign, teach_autograd

LARGE = 128  # variables, from which looking up the last product is cheaper than making it again

PRODUCTS = {"matmul", "matvec", "vecmat", "vecdot", "dot", "inner", "tensordot", "einsum"}
FACTORISATIONS = {"solve", "lstsq", "cholesky", "qr", "svd", "svdvals", "det", "slogdet"}
FACTORISATIONS |= {"eig", "eigh", "eigvals", "eigvalsh", "inv", "pinv"}
PASSES = {"sum", "mean", "std", "var", "max", "min", "amax", "amin", "any", "all", "norm"}
PASSES |= {"allclose", "array_equal"}
REARRANGEMENTS = {"transpose", "matrix_transpose", "swapaxes", "reshape", "copy", "astype"}
REARRANGEMENTS |= {"array_split", "split", "take", "where", "real", "triu", "tril"}
FREE = {"shape", "ndim", "size", "result_type", "iscomplexobj", "trace", "diag", "diagonal"}
FREE |= {"zeros_like", "ones_like", "empty_like", "full_like"}


def counted(data: Array, S: Array, tally: Tally) -> tuple[Any, Any]:
    """The solver's stand-in for its data, and the S to measure its iterates with."""
    # A solver that writes into a large matrix raises, and is then run again on a copy.
    own = data.copy() if data.size <= LARGE**2 else read_only(data)
    stand_in = Counted(own, tally, price_of(data, is_rows=data is not S))
    if data is not S or len(S) <= LARGE:
        return stand_in, S
    # Measuring an iterate takes the very product that many solvers begin their next step with.
    shared = _Remembering(S)
    stand_in.multiply = shared.__matmul__
    return stand_in, shared


def price_of(data: Any, is_rows: bool) -> float:
    """A product uses each entry of S once, and each entry of the rows twice."""
    return 1 / (int(data.size) * (2 if is_rows else 1))


class _Remembering:
    def __init__(self, matrix: Array) -> None:
        self.matrix = matrix
        self._factor, self._product = b"", np.empty(0)

    def __matmul__(self, w: Array) -> Array:
        if w.ndim > 1 or w.dtype != np.float64:
            return np.asarray(self.matrix @ w)
        if (factor := w.tobytes()) != self._factor:
            self._factor, self._product = factor, self.matrix @ w
        return self._product.copy()


class Counted(NDArrayOperatorsMixin):
    """A matrix, or a part of one. `price` is the cost, in products, of using one entry once.

    Parts are views and writes go through, just as they do in the array that it stands for.
    """

    def __init__(self, matrix: Any, tally: Tally, price: float) -> None:
        self.tally, self._price = tally, price
        self._matrix, self.multiply = matrix, matrix.__matmul__
        self.shape: tuple[int, ...] = matrix.shape
        self._pass = prod(self.shape) * self._price

    ndim = property(lambda self: len(self.shape))
    size = property(lambda self: prod(self.shape))
    dtype = property(lambda self: self._matrix.dtype)
    T = mT = property(lambda self: self._derived(self._matrix.T))

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return str(self._matrix)

    def __matmul__(self, w: Any) -> Any:
        if _is_vector(w):
            self.tally.products += self._pass
            return self.multiply(w)
        return np.matmul(self, w)

    def dot(self, other: Any) -> Any:
        return self @ other if _is_vector(other) else np.dot(self, other)

    def __rmul__(self, factor: Any) -> Any:
        if isinstance(factor, int | float):
            return Counted(factor * self._matrix, self.tally, self._price)
        return np.multiply(factor, self)

    def __getitem__(self, index: Any) -> Any:
        part = self._matrix[_bare(index)]
        if part.ndim:
            return Counted(part, self.tally, self._price)
        self.tally.products += self._price
        return part

    def __setitem__(self, index: Any, value: Any) -> None:
        if isinstance(value, Counted) and value.ndim == 1:
            # NumPy shuffles anything but a true array by swapping views, which duplicates rows.
            raise TypeError("Rows can be moved only in a true array.")
        self._matrix[_bare(index)] = _bare(value)

    def __iter__(self) -> Iterator[Any]:
        return (self[row] for row in range(len(self)))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        self.tally.products = np.nan
        return np.array(self._matrix, dtype=dtype, copy=copy)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        member = getattr(self._matrix, name)
        if not callable(member):
            self.tally.products = np.nan
            return member

        def method(this: Any, *arguments: Any, **keywords: Any) -> Any:
            return getattr(this, name)(*arguments, **keywords)

        return lambda *arguments, **keywords: self._apply(
            name, method, (self, *arguments), keywords
        )

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **keywords: Any) -> Any:
        if ufunc is np.matmul and not keywords and _is_vector(inputs[0]):  # w @ S
            self.tally.products += self._pass
            return inputs[0] @ self._matrix
        if any(is_foreign(each) and not isinstance(each, Counted) for each in inputs):
            teach_autograd(Counted)
            return NotImplemented
        if method == "__call__" and ufunc.signature is None:
            result = ufunc(*_bare(inputs), **{k: _bare(v) for k, v in keywords.items()})
            if np.ndim(result) == 1:  # a row leaves our sight here, so it is paid for
                self.tally.products += self._pass
            return self._derived(result)
        name = "sum" if method == "reduce" else ufunc.__name__
        return self._apply(name, getattr(ufunc, method), inputs, keywords)

    def __array_function__(self, function: Any, _: Any, arguments: Any, keywords: Any) -> Any:
        if function is np.dot and not keywords and len(arguments) == 2:
            a, b = arguments
            if _is_vector(a) or _is_vector(b):
                return a @ b
        return self._apply(function.__name__, function, arguments, keywords)

    def _apply(self, name: str, function: Callable[..., Any], arguments: Any, keywords: Any) -> Any:
        result = function(*_bare(arguments), **{k: _bare(v) for k, v in keywords.items()})
        order = keywords.get("ord", arguments[1] if len(arguments) > 1 else None)
        if name in PRODUCTS:
            return self._product(result, [each for each in arguments if hasattr(each, "shape")])
        if name in FACTORISATIONS or (name == "norm" and order in (2, -2, "nuc")):
            self.tally.products += self._pass * min(self.shape) / 3
            return self._derived(result) if name in ("inv", "pinv") else result
        if name in REARRANGEMENTS:
            return self._derived(result)
        if name not in FREE:
            self.tally.products += self._pass if name in PASSES else np.nan
        return result

    def _product(self, result: Any, factors: list[Any]) -> Any:
        sizes = [factor.size for factor in factors]
        if len(factors) == 1 and np.shape(result) == self.shape:  # np.dot(2, S)
            return self._derived(result)
        # An (m × n) times an (n × p) matrix takes mnp multiplications: √(mn · np · mp).
        multiplications = (prod(sizes) * np.size(result)) ** 0.5 if len(sizes) > 1 else sizes[0]
        self.tally.products += max(multiplications, self.size) * self._price
        if sum(isinstance(factor, Counted) for factor in factors) > 1 and np.ndim(result) == 2:
            return Counted(result, self.tally, 1 / result.size)  # S·S or XᵀX
        return result

    def _derived(self, result: Any) -> Any:
        if isinstance(result, list | tuple):
            return type(result)(map(self._derived, result))
        return Counted(result, self.tally, self._price) if np.ndim(result) >= 2 else result


Sequence.register(Counted)  # or NumPy's shuffle prints a warning about it


def _is_vector(value: Any) -> bool:
    """A product with a vector is nearly all that solvers do, so it takes the shortest way."""
    return type(value) in (np.ndarray, Runs) and value.ndim == 1


def _bare(value: Any) -> Any:
    if isinstance(value, Counted):
        return value._matrix
    return type(value)(map(_bare, value)) if type(value) in (list, tuple) else value
