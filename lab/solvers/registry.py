"""What a solver is, the decorators that attach facts to one, and the list of them all."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from functools import cache, cached_property
from types import FunctionType
from typing import Any, Literal

from lab.core.discovery import declared_in
from lab.core.errors import InputError, unknown
from lab.core.options import Options
from lab.core.problem import Problem
from lab.core.reason import Reason
from lab.solvers.common.forms import FORMS, Form, as_function, form_of, is_estimator

type Function = Callable[..., Any]


@dataclass(frozen=True)
class Solver:
    """A function, and what is known about it. A decorator may declare any field after `kind`."""

    source: Any  # the function or estimator, as it was given
    function: Function
    name: str
    form: Form
    kind: Literal["direct", "iterative", "block"]

    obstacle: Callable[[Problem], str | None] = lambda problem: None  # why it does not apply
    rate: Function | None = None  # of (theory, **options): the factor on the angle, each step
    rate_is_bound: bool = False
    stable_below: Function | None = None  # of (theory, **options): the largest stable step size
    best_step: Function | None = None  # of (theory, **options): the step size with the best rate
    diagnose: Callable[..., Reason | None] | None = None  # of (evidence, **options)
    pairing: Callable[..., Mapping[str, Any]] | None = None  # of (**options): its own objective
    finds_any_eigenvector: bool = False  # the start decides which, so PC1 is not promised
    stochastic: bool = False  # it samples the data's rows, so its error need not fall each step
    sublinear: bool = False  # its error falls like a power of the step, at no fixed rate
    finite_differences: bool = False  # its gradient is an estimate, so its error has a floor
    tol: float = 1e-9
    max_steps: int = 20_000
    agree_within_rad: float = 1e-5

    def __reduce__(self) -> tuple[Any, ...]:
        return find_solver, (self.source,)  # some facts are lambdas, which pickle refuses

    @cached_property
    def options(self) -> Options:
        return Options(self.function, skip=1 + self.form.takes_start, without=self.form.count)

    @property
    def summary(self) -> str:
        return (inspect.getdoc(self.function) or "").partition("\n")[0]


def direct[Decorated: Function](**facts: Any) -> Callable[[Decorated], Decorated]:
    """`f(problem, k)` returns the variances and the components (as rows), largest first."""
    return _attach("direct", facts)


def iterative[Decorated: Function](**facts: Any) -> Callable[[Decorated], Decorated]:
    """`f(S, w)` yields ever better guesses at the first component, starting from w."""
    return _attach("iterative", facts)


def block[Decorated: Function](**facts: Any) -> Callable[[Decorated], Decorated]:
    """`f(S, W)` yields guesses at the first k components: k orthonormal columns, in order."""
    return _attach("block", facts)


def _attach[Decorated: Function](
    kind: str, facts: dict[str, Any]
) -> Callable[[Decorated], Decorated]:
    names = [field.name for field in fields(Solver)]
    known = names[names.index("kind") + 1 :]
    for fact in facts:
        if fact not in known:
            raise unknown("fact about a solver:", fact, known)

    def decorate(function: Decorated) -> Decorated:
        vars(function)["facts"] = {"kind": kind, **facts}
        return function

    return decorate


@cache
def _registry() -> dict[str, Solver]:
    functions = declared_in("lab.solvers", FunctionType)
    return {name: _describe(each) for name, each in functions.items() if hasattr(each, "facts")}


def list_solvers() -> list[str]:
    """The names of the registered solvers."""
    return list(_registry())


def find_solver(solver: Any) -> Solver:
    """A registered solver by name, or a user's function or estimator as a solver."""
    if isinstance(solver, Solver):
        return solver
    if callable(solver) or is_estimator(solver):
        return _describe(solver)
    if not isinstance(solver, str):
        raise InputError(f"{solver!r} is neither a solver nor the name of one. {FORMS}")
    if solver not in _registry():
        raise unknown("solver", solver, _registry())
    return _registry()[solver]


def _describe(source: Any) -> Solver:
    function = as_function(source) if is_estimator(source) else source
    name = getattr(function, "__name__", "solver")
    facts = dict(getattr(function, "facts", {}))
    form = form_of(function, name, is_iterative=facts.get("kind") in ("iterative", "block"))
    facts.setdefault("kind", "iterative" if form.takes_start else "direct")
    return Solver(source, function, name, form, **facts)
