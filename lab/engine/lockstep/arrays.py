"""An array that looks like one run's, and hides a last axis with an entry for every run.

Whatever it does not know how to do for all runs at once, it refuses, and those runs then go one
at a time. Slow is fine; wrong is not.
"""

import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from lab.core.arrays import Array

# By NumPy's name, each with the arguments that it has for one run. `functions` fills this in.
FUNCTIONS: dict[str, Callable[..., Any]] = {}
METHODS = {"sum", "mean", "std", "var", "prod", "max", "min", "all", "any", "argmax", "argmin"}
METHODS |= {"argsort", "cumsum", "dot", "trace", "diagonal", "ravel", "squeeze", "swapaxes"}
METHODS |= {"clip", "astype", "flatten"}
_COMMON_PRODUCTS = {(1, 1): "jr,jr->r", (2, 1): "ijr,jr->ir", (1, 2): "jr,jkr->kr"}
_COMMON_PRODUCTS[2, 2] = "ijr,jkr->ikr"
_NUMBERS = (float, int, complex, np.generic)


class Refusal(BaseException):
    """Not an `Exception`, so that a solver's own `except Exception` lets it pass."""


class Convoy:
    """The runs that are still going along together. Every `Runs` drops those that leave."""

    def __init__(self, count: int) -> None:
        self.live = np.arange(count)
        self.has_refused = False
        self.deserters = 0  # runs that have left at a branch

    def keep(self, chosen: Array) -> None:
        if not chosen.all():
            self.live = self.live[chosen]

    def refuse(self) -> NoReturn:
        self.has_refused = True  # in case the solver catches everything
        raise Refusal


class Runs(NDArrayOperatorsMixin):
    __slots__ = ("_data", "_live", "_source", "convoy")

    def __init__(self, data: Array, convoy: Convoy, runs: Array | None = None) -> None:
        """`data` has an entry for each live run, or else for each of `runs`."""
        self._data, self.convoy = data, convoy
        self._live = convoy.live if runs is None else runs
        self._source: tuple[Runs, Callable[[Array], Array]] | None = None

    @property
    def data(self) -> Array:
        """The numbers, with an entry for each live run along the last axis."""
        if self._live is not (live := self.convoy.live):
            if self._source:  # a view stays a view of its parent
                parent, look = self._source
                self._data = look(parent.data)
            else:
                self._data = self._data.take(np.searchsorted(self._live, live), axis=-1)
            self._live = live
        return self._data

    def viewed(self, look: Callable[[Array], Array]) -> "Runs":
        """What `look` makes of the numbers. Where that is a view, writing to it changes this."""
        data = look(self.data)
        if data.ndim == 1:  # NumPy hands out a single number by value
            return Runs(data.copy(), self.convoy)
        view = Runs(data, self.convoy)
        if np.may_share_memory(data, self._data):
            view._source = self, look
        return view

    shape = property(lambda self: self._data.shape[:-1])
    ndim = property(lambda self: self._data.ndim - 1)
    size = property(lambda self: self._data.size // self._data.shape[-1])
    dtype = property(lambda self: self._data.dtype)
    T = property(lambda self: self.transpose())
    mT = property(lambda self: self.swapaxes(-1, -2))
    real = property(lambda self: self.viewed(np.real))

    def copy(self) -> "Runs":
        return Runs(self.data.copy(), self.convoy)

    __copy__ = copy

    def __deepcopy__(self, _: Any) -> "Runs":
        return self.copy()

    def reshape(self, *shape: Any) -> Any:
        return self._do("reshape", self, shape[0] if len(shape) == 1 else shape)

    def transpose(self, *axes: Any) -> Any:
        return self._do("transpose", self, axes[0] if len(axes) == 1 else axes or None)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return partial(self._do, name, self) if name in METHODS else self.convoy.refuse()

    def __len__(self) -> int:
        return int(self.shape[0]) if self.ndim else self.convoy.refuse()

    def __iter__(self) -> Iterator["Runs"]:
        return (self[row] for row in range(len(self)))

    def __getitem__(self, index: Any) -> Any:
        return self._do("getitem", self, index)

    def __setitem__(self, index: Any, value: Any) -> None:
        self._do("setitem", self, index, value)

    def __bool__(self) -> bool:
        """At a branch the majority goes on. The others leave, and are run again alone."""
        if self.size != 1:
            self.convoy.refuse()
        choices = self.data.ravel().astype(bool)
        majority = bool(2 * np.count_nonzero(choices) >= len(choices))
        self.convoy.deserters += int(np.count_nonzero(choices != majority))
        self.convoy.keep(choices == majority)
        return majority

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        self.convoy.refuse()

    __array__ = __float__ = __int__ = __index__ = __complex__ = __round__ = _refuse
    __str__ = __format__ = __hash__ = __contains__ = __reduce_ex__ = _refuse

    def __matmul__(self, other: Any) -> Any:
        if type(other) is Runs and self._data.shape[-2:-1] == other._data.shape[:1]:
            subscripts = _COMMON_PRODUCTS.get((self._data.ndim - 1, other._data.ndim - 1))
            if subscripts:
                return Runs(np.einsum(subscripts, self.data, other.data), self.convoy)
        return np.matmul(self, other)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **keywords: Any) -> Any:
        if any(map(is_foreign, inputs)):
            return NotImplemented
        (out,) = keywords.pop("out", (None,))
        if method != "__call__" or keywords or ufunc.nout != 1:
            self.convoy.refuse()
        if ufunc.signature:
            result = self._do(ufunc.__name__, *inputs)
        else:
            result = self._do("elementwise", ufunc, *inputs)
        if out is None or (type(out) is Runs and out.ndim == 0):  # `x *= 2` makes a new number
            return result
        if type(out) is not Runs or not np.can_cast(result.dtype, out.dtype, "same_kind"):
            self.convoy.refuse()  # an ordinary array has no room for the runs
        out.data[...] = result.data
        return out

    def __array_function__(self, function: Any, types: Any, arguments: Any, keywords: Any) -> Any:
        if not _OURS.issuperset(types):
            return NotImplemented
        return self._do(_name_of(function), *arguments, **keywords)

    def _do(self, name: str, *arguments: Any, **keywords: Any) -> Any:
        try:
            return FUNCTIONS[name](self.convoy, *arguments, **keywords)
        except Exception:  # the fault may be ours, or one run's: only a lone run can tell
            self.convoy.refuse()


_OURS = frozenset((Runs, np.ndarray))


@cache
def _name_of(function: Any) -> str:
    return (
        f"linalg.{function.__name__}"
        if function.__module__ == "numpy.linalg"
        else function.__name__
    )


def _add_operator(name: str, ufunc: Any) -> None:
    """A short cut past NumPy's dispatch, for the operands that nearly every step has."""

    def forward(self: Runs, other: Any) -> Any:
        if type(other) is Runs:
            return Runs(ufunc(self.data, other.data), self.convoy)
        if isinstance(other, _NUMBERS):
            return Runs(ufunc(self.data, other), self.convoy)
        return ufunc(self, other)

    def reflected(self: Runs, other: Any) -> Any:
        if isinstance(other, _NUMBERS):
            return Runs(ufunc(other, self.data), self.convoy)
        return ufunc(other, self)

    setattr(Runs, f"__{name}__", forward)
    setattr(Runs, f"__r{name}__", reflected)


_add_operator("add", np.add)
_add_operator("sub", np.subtract)
_add_operator("mul", np.multiply)
_add_operator("truediv", np.true_divide)


def is_foreign(operand: Any) -> bool:
    """Whether it is another library's stand-in for an array, which must have its turn first."""
    if isinstance(operand, (np.ndarray, Runs, *_NUMBERS)):
        return False
    return hasattr(type(operand), "__array_ufunc__") or hasattr(operand, "__array_priority__")


def teach_autograd(kind: type) -> None:
    """Let autograd treat this class as an array, if some solver has loaded autograd."""
    if "autograd" not in sys.modules:
        return
    import autograd.numpy
    from autograd.extend import Box, VSpace, defvjp
    from autograd.numpy import numpy_vjps as vjps
    from autograd.numpy.numpy_boxes import ArrayBox
    from autograd.numpy.numpy_vspaces import ArrayVSpace

    if kind in Box.type_mappings:
        return

    class OneRunsSpace(ArrayVSpace):  # type: ignore[misc]
        def __init__(self, value: Any) -> None:
            self.shape, self.dtype = value.shape, value.dtype

        def _mut_add(self, total: Any, term: Any) -> Any:
            return total + term  # the total may be an ordinary array

    ArrayBox.register(kind)
    VSpace.register(kind, OneRunsSpace)

    def rule(of_dot: Any, of_matmul: Any) -> Any:
        """Autograd's rule for `dot` ends in `np.asarray`. Its rule for `@` gives the same."""

        def chosen(product: Any, a: Any, b: Any) -> Any:
            is_like_matmul = type(product) is Runs and {np.ndim(a), np.ndim(b)} <= {1, 2}
            return (of_matmul if is_like_matmul else of_dot)(product, a, b)

        return chosen

    defvjp(
        autograd.numpy.dot,
        rule(vjps.dot_vjp_0, vjps.matmul_vjp_0),
        rule(vjps.dot_vjp_1, vjps.matmul_vjp_1),
    )
