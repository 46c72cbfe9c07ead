"""The forms that a solver may take. The names of its parameters say what it gets."""

import inspect
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from lab.core.errors import InputError

FORMS = """A solver takes one of these forms, and any further parameters are its options:
  a generator f(S, w), f(X, w) or f(objective, w), which yields its iterates;
  a function f(S), f(S, w), f(S, k), f(X) or f(X, k), which returns its answer;
  an object with fit and components_.
S is the covariance matrix, X the rows, w a start and k the number of components."""

FIRST_NAMES = ("X", "objective", "problem")  # any other name means S
START_NAMES = ("w", "w0", "v", "v0", "x", "x0", "u", "u0", "b", "b0", "q", "q0", "start", "vector")
COUNT_NAMES = ("k", "n_components", "num_components")


@dataclass(frozen=True)
class Form:
    first: str  # "S", "X", "objective" or "problem"
    second: str | None  # "w", "k" or nothing


def form_of(function: Callable[..., Any], name: str, is_iterative: bool) -> Form:
    """`is_iterative` says that a decorator has declared it so."""
    try:
        signature = inspect.signature(function)
    except ValueError:  # some compiled functions have none
        raise InputError(f"The parameters of {name} cannot be read. {FORMS}") from None
    positional = [
        parameter.name
        for parameter in signature.parameters.values()
        if parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD)
    ]
    first, second = [*positional, "", ""][:2]
    yields = is_iterative or inspect.isgeneratorfunction(function)
    form = Form(first if first in FIRST_NAMES else "S", _second_argument(second.lower(), yields))
    needs_start = yields or form.first == "objective"
    if not first or (needs_start and form.second != "w"):
        raise InputError(f"{name}{signature} fits no form. {FORMS}")
    return form


def _second_argument(name: str, yields: bool) -> str | None:
    if name in COUNT_NAMES:
        return "k"
    return "w" if name in START_NAMES or (name and yields) else None


def is_estimator(solver: Any) -> bool:
    return callable(getattr(solver, "fit", None))


def as_function(estimator: Any) -> Callable[..., Any]:
    """An object with `fit` and `components_`, or its class, as a function f(X, k)."""

    def fit(X: Any, k: int) -> Any:
        fitted = estimator() if isinstance(estimator, type) else deepcopy(estimator)
        fitted.fit(X)
        variances = getattr(fitted, "explained_variance_", None)
        return fitted.components_ if variances is None else (fitted.components_, variances)

    fit.__name__ = (estimator if isinstance(estimator, type) else type(estimator)).__name__
    fit.__doc__ = inspect.getdoc(estimator)
    return fit
