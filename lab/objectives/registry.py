"""What is known about an objective, the decorator that declares it, and the list of them all."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

from lab.core.discovery import declared_in
from lab.core.options import Options

type Function = Callable[..., Any]


class Totals(NamedTuple):
    """Two sums over the spectrum that can be read from S without knowing its eigenvalues."""

    trace: Any  # Σλᵢ
    squares: Any  # Σλᵢ², which is the sum of the squares of S's entries


@dataclass(frozen=True)
class Formula:
    """A function f(S, w) that is least along PC1, with whatever was worked out by hand.

    A user's objective is only the function. Autograd then supplies the rest.
    """

    function: Function
    gradient: Function | None = None  # of (S, w)
    hessian: Function | None = None  # of (S, w)
    natural_step: Function | None = None  # of (S, w): a stable step size, in any units
    # Of (λ₁, λᵢ, ‖w‖²): the Hessian's eigenvalues at PC1, towards PCi and along w.
    curvatures: Function | None = None
    # Of σ²: the best ‖w‖² in a direction with that variance. None if the length is free.
    squared_length: Function | None = None
    # A term without w. It is kept apart because it would round away small changes in the rest.
    constant: Callable[[Totals], Any] | None = None
    defaults: Callable[[Totals], dict[str, Any]] | None = None  # for options that are left out

    def __call__(self, S: Any, w: Any, **options: Any) -> Any:
        return self.function(S, w, **options)

    @property
    def name(self) -> str:
        return getattr(self.function, "__name__", "objective")

    @cached_property
    def options(self) -> Options:
        return Options(self.function, skip=2)


def objective(**facts: Function) -> Callable[[Function], Formula]:
    """Declare `f(S, w)` as an objective. The facts are the fields of `Formula`."""
    return lambda function: Formula(function, **facts)


@cache
def formulas() -> dict[str, Formula]:
    return declared_in("lab.objectives", Formula)


def list_objectives() -> list[str]:
    """The names of the built-in objectives."""
    return list(formulas())
