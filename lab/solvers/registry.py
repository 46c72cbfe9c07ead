"""What a solver is, the decorators that declare one, and the list of them all."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Literal, SupportsIndex, TypedDict, Unpack

from lab.core.arrays import Array
from lab.core.discovery import declared_in
from lab.core.errors import InputError, unknown
from lab.core.options import Options
from lab.core.problem import Problem

Function = Callable[..., Any]


@dataclass(frozen=True)
class Solver:
    function: Function
    name: str
    kind: Literal["direct", "iterative", "block"]
    plain: bool = False  # a user's generator: it gets ordinary arrays, and copies of them
    batched: bool = False  # its text also works with a last axis of runs
    memoryless: bool = False  # begun again from any iterate, it goes on exactly as before
    stochastic: bool = False  # it samples the data's rows, so its error need not fall each step
    obstacle: Callable[[Problem], str | None] = lambda problem: None  # why it does not apply
    rate: Callable[..., Array] | None = None  # theory's factor on the angle error, each step
    rate_is_bound: bool = False
    sublinear: bool = False  # its error falls like a power of the step, at no fixed rate
    finite_differences: bool = False  # its gradient is an estimate, so its error has a floor
    tol: float = 1e-9
    max_steps: int = 20_000
    agree_within_rad: float = 1e-5

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        """By name: the decorator has taken the function's place in its module."""
        if self.plain or _registry().get(self.name) is self:
            return find_solver, (self.function if self.plain else self.name,)
        return super().__reduce_ex__(protocol)

    @cached_property
    def options(self) -> Options:
        return Options(self.function, skip=2)

    @property
    def summary(self) -> str:
        return (inspect.getdoc(self.function) or "").partition("\n")[0]


class Traits(TypedDict, total=False):
    """What a decorator may declare; see `Solver`."""

    batched: bool
    memoryless: bool
    stochastic: bool
    obstacle: Callable[[Problem], str | None]
    rate: Callable[..., Array]
    rate_is_bound: bool
    sublinear: bool
    finite_differences: bool
    tol: float
    max_steps: int
    agree_within_rad: float


def direct(**traits: Unpack[Traits]) -> Callable[[Function], Solver]:
    """`f(problem, k)` returns the variances and the components (as rows), largest first."""
    return lambda function: Solver(function, function.__name__, "direct", **traits)


def iterative(**traits: Unpack[Traits]) -> Callable[[Function], Solver]:
    """`f(S, w)` yields ever better guesses at the first component, starting from w."""
    return lambda function: Solver(function, function.__name__, "iterative", **traits)


def block(**traits: Unpack[Traits]) -> Callable[[Function], Solver]:
    """`f(S, W)` yields guesses at the first k components: k orthonormal columns, in order."""
    return lambda function: Solver(function, function.__name__, "block", **traits)


@cache
def _registry() -> dict[str, Solver]:
    return declared_in("lab.solvers", Solver)


def list_solvers() -> list[str]:
    """The names of the registered solvers."""
    return list(_registry())


def find_solver(solver: str | Solver | Function) -> Solver:
    """A registered solver by name, or a user's generator `f(S, w)` as a solver."""
    if isinstance(solver, Solver):
        return solver
    if callable(solver):
        return Solver(solver, getattr(solver, "__name__", "solver"), "iterative", plain=True)
    if not isinstance(solver, str):
        raise InputError(f"A solver is a name or a generator function f(S, w), not {solver!r}.")
    if solver not in _registry():
        raise unknown("solver", solver, _registry())
    return _registry()[solver]
