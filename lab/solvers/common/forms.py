"""The forms that a solver may take. The names of its parameters say what it gets."""

import inspect
from collections.abc import Callable, Iterable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from lab.core.errors import InputError
from lab.core.signatures import signature_of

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
    takes_start: bool
    count: str | None  # the name of the parameter that gets k


def form_of(function: Callable[..., Any], name: str, is_iterative: bool) -> Form:
    """`is_iterative` says that a decorator has declared it so."""
    try:
        signature = signature_of(function)
    except ValueError:  # some compiled functions have none
        raise InputError(f"The parameters of {name} cannot be read. {FORMS}") from None
    parameters = signature.parameters.values()
    positional = [each for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]
    first = positional[0].name if positional else ""
    yields = is_iterative or inspect.isgeneratorfunction(function)
    takes_start = len(positional) > 1 and _is_a_start(positional[1], yields)
    if not first or ((yields or first == "objective") and not takes_start):
        raise InputError(f"{name}{signature} fits no form. {FORMS}")
    count = None if takes_start else _count_among(list(signature.parameters)[1:])
    return Form(first if first in FIRST_NAMES else "S", takes_start, count)


def _is_a_start(parameter: inspect.Parameter, yields: bool) -> bool:
    name = parameter.name.lower()
    if name in COUNT_NAMES or isinstance(parameter.default, int | float):
        return False
    return yields or name in START_NAMES


def _count_among(names: Iterable[str]) -> str | None:
    return next((name for name in names if name.lower() in COUNT_NAMES), None)


def is_estimator(solver: Any) -> bool:
    return callable(getattr(solver, "fit", None))


def as_function(estimator: Any) -> Callable[..., Any]:
    """An object with `fit` and `components_`, or its class, as a function f(X, k)."""

    def fit(X: Any, k: int) -> Any:
        if isinstance(estimator, type):
            count = _count_among(signature_of(estimator).parameters)
            fitted = estimator(**({count: min(k, len(X))} if count else {}))
        else:
            fitted = deepcopy(estimator)
        fitted.fit(X)
        variances = getattr(fitted, "explained_variance_", None)
        return fitted.components_ if variances is None else (fitted.components_, variances)

    fit.__name__ = (estimator if isinstance(estimator, type) else type(estimator)).__name__
    fit.__doc__ = inspect.getdoc(estimator)
    return fit
