"""NumPy's functions for `Runs`. Each takes the arguments that NumPy's takes for one run.

An argument that is not listed here raises, and `Runs` turns any error into a refusal.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from operator import index as as_index
from typing import Any

import numpy as np

from lab.core.arrays import Array
from lab.engine.lockstep.arrays import FUNCTIONS, Convoy, Refusal, Runs

type Function = Callable[..., Any]


def knows[Known: Function](*names: str) -> Callable[[Known], Known]:
    def register(function: Known) -> Known:
        FUNCTIONS.update(dict.fromkeys(names, function))
        return function

    return register


def numbers(operand: Any) -> Any:
    """What NumPy should get, so that an ordinary array stands for the same values in every run."""
    if type(operand) is Runs:
        return operand.data
    return operand if np.isscalar(operand) else np.asarray(operand)[..., np.newaxis]


def _in_every_run(convoy: Convoy, operand: Any) -> Array:
    data = np.atleast_1d(numbers(operand))
    return np.broadcast_to(data, (*data.shape[:-1], len(convoy.live)))


def _axis(axis: Any, ndim: int) -> Any:
    """Counted from the front, where the hidden axis does not shift it."""
    if isinstance(axis, tuple | list):
        return tuple(_axis(each, ndim) for each in axis)
    return range(ndim)[axis]


@knows("elementwise")
def elementwise(convoy: Convoy, function: Function, *operands: Any) -> Runs:
    return Runs(function(*map(numbers, operands)), convoy)


@knows("where")
def where(convoy: Convoy, condition: Any, a: Any, b: Any) -> Runs:
    return elementwise(convoy, np.where, condition, a, b)


@knows("clip")
def clip(convoy: Convoy, a: Any, a_min: Any, a_max: Any) -> Runs:
    low, high = (None if limit is None else numbers(limit) for limit in (a_min, a_max))
    return Runs(np.clip(numbers(a), low, high), convoy)


def reduce(function: Function, convoy: Convoy, a: Runs, axis: Any = None, **how: Any) -> Runs:
    if how.keys() - {"keepdims", "ddof"}:
        raise TypeError(how)
    axes = tuple(range(a.ndim)) if axis is None else _axis(axis, a.ndim)
    return Runs(function(a.data, axis=axes, **how), convoy)


def along(
    function: Function, default: Any, convoy: Convoy, a: Runs, *given: Any, **how: Any
) -> Runs:
    """For a function of one axis, which lays the array flat if that is None."""
    (axis,) = given or (how.pop("axis", default),)
    if how:
        raise TypeError(how)
    if axis is None:
        return Runs(function(a.data.reshape(a.size, -1), axis=0), convoy)
    return Runs(function(a.data, axis=_axis(axis, a.ndim)), convoy)


@knows("matmul", "linalg.matmul")
def matmul(convoy: Convoy, a: Any, b: Any) -> Runs:
    left, right = {1: "j", 2: "ij"}[np.ndim(a)], {1: "j", 2: "jk"}[np.ndim(b)]
    if np.shape(a)[-1] != np.shape(b)[0]:  # einsum would stretch an axis of length 1
        raise ValueError("The shapes do not match.")
    return einsum(convoy, f"{left},{right}->{left[:-1]}{right[1:]}", a, b)


@knows("einsum")
def einsum(convoy: Convoy, subscripts: str, *operands: Any) -> Runs:
    inputs, arrow, output = subscripts.replace(" ", "").partition("->")
    if not arrow:
        output = "".join(sorted(letter for letter in inputs if inputs.count(letter) == 1))
    hidden = next(letter for letter in "RSTUVWXYZ" if letter not in subscripts)
    pairs = zip(inputs.split(","), operands, strict=True)
    terms = ",".join(term + hidden * (type(operand) is Runs) for term, operand in pairs)
    data = (operand.data if type(operand) is Runs else operand for operand in operands)
    return Runs(np.einsum(f"{terms}->{output.replace(',', '')}{hidden}", *data), convoy)


@knows("dot")
def dot(convoy: Convoy, a: Any, b: Any) -> Runs:
    if np.ndim(a) == 0 or np.ndim(b) == 0:
        return elementwise(convoy, np.multiply, a, b)
    return matmul(convoy, a, b)


@knows("inner", "vdot", "vecdot", "linalg.vecdot")
def inner(convoy: Convoy, a: Any, b: Any) -> Runs:
    if np.ndim(a) != 1 or np.ndim(b) != 1 or np.iscomplexobj(a):
        raise TypeError("Only for real vectors.")
    return matmul(convoy, a, b)


@knows("outer", "linalg.outer")
def outer(convoy: Convoy, a: Any, b: Any) -> Runs:
    return elementwise(convoy, np.multiply, np.reshape(a, (-1, 1)), np.reshape(b, (1, -1)))


@knows("linalg.norm")
def norm(
    convoy: Convoy, x: Runs, ord: Any = None, axis: Any = None, keepdims: bool = False
) -> Runs:
    data = x.data
    if ord is None and axis is None and not keepdims and data.dtype.kind == "f":
        flat = data if data.ndim == 2 else data.reshape(x.size, -1)
        return Runs(np.sqrt(np.einsum("jr,jr->r", flat, flat)), convoy)
    axes: Any = tuple(range(x.ndim)) if axis is None else _axis(axis, x.ndim)
    return Runs(np.linalg.norm(data, ord, axes, keepdims), convoy)


def factorise(function: Function, convoy: Convoy, a: Any, *others: Any, **how: Any) -> Any:
    """LAPACK takes a stack of matrices, with the runs first."""
    if np.ndim(a) != 2:
        raise TypeError("Only for one matrix.")
    result = function(np.moveaxis(_in_every_run(convoy, a), -1, 0), *others, **how)

    def runs_last(stack: Array) -> Runs:
        return Runs(np.moveaxis(stack, 0, -1).copy(), convoy)

    return type(result)(*map(runs_last, result)) if isinstance(result, tuple) else runs_last(result)


@knows("linalg.solve")
def solve(convoy: Convoy, a: Any, b: Any) -> Any:
    columns = np.moveaxis(_in_every_run(convoy, np.reshape(b, (len(b), -1))), -1, 0)
    return factorise(np.linalg.solve, convoy, a, columns).reshape(np.shape(b))


@knows("trace", "linalg.trace")
def trace(convoy: Convoy, a: Runs) -> Runs:
    return Runs(np.einsum("iir->r", a.data), convoy)


@knows("diagonal")
def diagonal(convoy: Convoy, a: Runs) -> Runs:
    return Runs(np.einsum("iir->ir", a.data).copy(), convoy)


@knows("diag")
def diag(convoy: Convoy, a: Runs) -> Any:
    return diagonal(convoy, a) if a.ndim == 2 else np.where(np.eye(len(a), dtype=bool), a, 0)


@knows("reshape")
def reshape(_: Convoy, a: Runs, shape: Any) -> Runs:
    sizes = tuple(map(as_index, np.atleast_1d(shape)))
    return a.viewed(lambda data: data.reshape(*sizes, data.shape[-1]))


@knows("transpose")
def transpose(_: Convoy, a: Runs, axes: Any = None) -> Runs:
    order = range(a.ndim)[::-1] if axes is None else _axis(axes, a.ndim)
    return a.viewed(lambda data: data.transpose(*order, -1))


@knows("swapaxes")
def swapaxes(_: Convoy, a: Runs, axis1: int, axis2: int) -> Runs:
    axes = _axis((axis1, axis2), a.ndim)
    return a.viewed(lambda data: data.swapaxes(*axes))


@knows("expand_dims")
def expand_dims(_: Convoy, a: Runs, axis: int) -> Runs:
    return a.viewed(partial(np.expand_dims, axis=range(a.ndim + 1)[axis]))


@knows("squeeze")
def squeeze(_: Convoy, a: Runs, axis: Any = None) -> Runs:
    ones = [place for place, size in enumerate(a.shape) if size == 1]
    return a.viewed(partial(np.squeeze, axis=_axis(ones if axis is None else axis, a.ndim)))


@knows("stack")
def stack(convoy: Convoy, arrays: Sequence[Any], axis: int = 0) -> Runs:
    parts = [_in_every_run(convoy, array) for array in arrays]
    return Runs(np.stack(parts, _axis(axis, parts[0].ndim)), convoy)


@knows("concatenate")
def concatenate(convoy: Convoy, arrays: Sequence[Any], axis: int = 0) -> Runs:
    parts = [_in_every_run(convoy, array) for array in arrays]
    return Runs(np.concatenate(parts, _axis(axis, parts[0].ndim - 1)), convoy)


@knows("hstack")
def hstack(convoy: Convoy, arrays: Sequence[Any]) -> Runs:
    parts = [array if np.ndim(array) else np.reshape(array, 1) for array in arrays]
    return concatenate(convoy, parts, min(np.ndim(parts[0]) - 1, 1))


@knows("vstack")
def vstack(convoy: Convoy, arrays: Sequence[Any]) -> Runs:
    return concatenate(convoy, [a if np.ndim(a) > 1 else np.reshape(a, (1, -1)) for a in arrays])


@knows("block")
def block(convoy: Convoy, rows: list[list[Any]]) -> Runs:
    if not all(isinstance(row, list) for row in rows):
        raise TypeError("Only for a list of rows.")
    return vstack(convoy, [hstack(convoy, [vstack(convoy, [a]) for a in row]) for row in rows])


@knows("column_stack")
def column_stack(convoy: Convoy, arrays: Sequence[Any]) -> Runs:
    return concatenate(convoy, [a if np.ndim(a) > 1 else np.reshape(a, (-1, 1)) for a in arrays], 1)


@knows("array_split")
def array_split(_: Convoy, a: Runs, sections: int) -> list[Runs]:
    sizes = [len(part) for part in np.array_split(np.empty(len(a)), as_index(sections))]
    return [a[first:last] for first, last in pairwise(np.cumsum([0, *sizes]).tolist())]


def _for_all_runs(index: Any) -> tuple[Any, ...]:
    parts = index if isinstance(index, tuple) else (index,)
    has_ellipsis = any(part is Ellipsis for part in parts)
    return (*parts, slice(None)) if has_ellipsis else (*parts, Ellipsis, slice(None))


@knows("getitem")
def getitem(convoy: Convoy, a: Runs, index: Any) -> Runs:
    parts = index if isinstance(index, tuple) else (index,)
    axes = [axis for axis, part in enumerate(parts) if type(part) is Runs]
    if not axes:
        index = _for_all_runs(index)
        return a.viewed(lambda data: data[index])

    # Each run has its own places along one axis, and takes the whole of the others.
    (axis,), places = axes, parts[axes[0]]
    others = [part for part in parts if part is not places]
    if places.dtype.kind not in "iu" or any(part != slice(None) for part in others):
        raise TypeError("Only whole numbers, along one axis.")
    runs = np.arange(len(convoy.live))
    taken = np.moveaxis(a.data, axis, 0)[places.data, ..., runs]  # (*places, runs, *others)
    taken = np.moveaxis(taken, places.ndim, -1)
    new_axes = range(places.ndim)
    return Runs(np.moveaxis(taken, new_axes, [axis + each for each in new_axes]).copy(), convoy)


@knows("setitem")
def setitem(_: Convoy, a: Runs, index: Any, value: Any) -> None:
    a.data[_for_all_runs(index)] = numbers(value)


def like(function: Function, convoy: Convoy, a: Runs, dtype: Any = None) -> Runs:
    return Runs(function(a.data, dtype=dtype), convoy)


_function: Function
for _function in (np.sum, np.mean, np.std, np.var, np.prod, np.all, np.any, np.max, np.min):
    FUNCTIONS[_function.__name__] = partial(reduce, _function)
for _function in (np.argmax, np.argmin, np.cumsum):
    FUNCTIONS[_function.__name__] = partial(along, _function, None)
for _function in (np.sort, np.argsort):
    FUNCTIONS[_function.__name__] = partial(along, _function, -1)
for _function in (np.zeros_like, np.ones_like, np.empty_like):
    FUNCTIONS[_function.__name__] = partial(like, _function)
for _name in ("eigh", "eigvalsh", "qr", "svd", "inv", "det", "cholesky"):
    FUNCTIONS[f"linalg.{_name}"] = partial(factorise, getattr(np.linalg, _name))
FUNCTIONS.update(
    amax=FUNCTIONS["max"],
    amin=FUNCTIONS["min"],
    shape=lambda _, a: a.shape,
    ndim=lambda _, a: a.ndim,
    size=lambda _, a: a.size,
    result_type=lambda _, a: a.dtype,
    iscomplexobj=lambda _, a: a.dtype.kind == "c",
    real=lambda _, a: a.real,
    copy=lambda _, a: a.copy(),
    ravel=lambda _, a: a.reshape(-1),
    flatten=lambda _, a: a.reshape(-1).copy(),
    astype=lambda convoy, a, dtype: Runs(a.data.astype(dtype), convoy),
    isclose=lambda convoy, a, b, **how: elementwise(convoy, partial(np.isclose, **how), a, b),
    allclose=lambda _, a, b, **how: np.isclose(a, b, **how).all(),
)


class Generators:
    """Stands in for `rng`, where the runs have different streams of random numbers."""

    def __init__(self, generators: list[np.random.Generator], owners: Array, convoy: Convoy):
        """`owners` says which of the generators each run draws from."""
        self._generators, self._owners, self._convoy = generators, owners, convoy

    def __getattr__(self, name: str) -> Any:
        if name in ("shuffle", "permuted", "spawn", "bit_generator"):  # they draw no fresh array
            self._convoy.refuse()

        def draw(*arguments: Any, **keywords: Any) -> Runs:
            if "out" in keywords:
                self._convoy.refuse()
            used, places = np.unique(self._owners[self._convoy.live], return_inverse=True)
            drawn = [getattr(self._generators[i], name)(*arguments, **keywords) for i in used]
            return Runs(np.moveaxis(np.array(drawn), 0, -1).take(places, axis=-1), self._convoy)

        return draw


def for_each_run(function: Function, count: int, **columns: Array) -> Array:
    """`function`, which is written for one run, for each entry along the columns' last axis."""
    convoy = Convoy(count)
    results, remaining = np.full(count, np.nan), np.ones(count, dtype=bool)
    if count > 1:
        try:
            found = function(**{name: Runs(values, convoy) for name, values in columns.items()})
            if not convoy.has_refused:
                results[convoy.live] = numbers(found)
                remaining[convoy.live] = False
        except (Refusal, Exception):
            remaining[:] = True  # an error of the function's own will come again below
    for run in np.flatnonzero(remaining):
        results[run] = function(**{name: values.T[run].T for name, values in columns.items()})
    return results
