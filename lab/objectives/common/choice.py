"""An objective with its options checked: everything about it except the data."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from lab.core.arrays import Array, read_only
from lab.core.errors import InputError, inside, unknown
from lab.core.options import Positive, Strict, validate
from lab.core.signatures import signature_of
from lab.core.user_code import UserCode, names_a_file
from lab.objectives.common.bound import GradientMethod, Objective, with_defaults
from lab.objectives.common.checks import check_objective
from lab.objectives.registry import Formula, Totals, formulas

DEFAULT_OBJECTIVE = "inverse_variance"
SHARED_OPTIONS = ("objective", "gradient", "h")


class _Differentiation(Strict):
    gradient: GradientMethod | None = None
    h: Positive | None = None


@dataclass(frozen=True, eq=False)
class ObjectiveChoice:
    source: Any  # a built-in's name, a function, or a user's file as `UserCode`
    gradient: GradientMethod
    options: Mapping[str, Any]  # `h` and the objective's own; these may differ within a batch

    @classmethod
    def of(cls, given: Mapping[str, Any], folder: Path = Path()) -> "ObjectiveChoice":
        """Read the objective's options from `given`. Any others are left for the caller."""
        source = DEFAULT_OBJECTIVE if given.get("objective") is None else given["objective"]
        with inside("objective"):
            source = UserCode.read(source, folder) if names_a_file(source) else source
            formula = _formula(source)
        method, h = _differentiation(formula, given)
        own = {name: given[name] for name in formula.options.parameters if name in given}
        options = formula.options.resolve(own, f"{formula.name} option")
        return cls(source, method, {"h": h, **options})

    @property
    def formula(self) -> Formula:
        return _formula(self.source)

    @property
    def name(self) -> str:
        return self.formula.name

    @property
    def option_names(self) -> list[str]:
        return [*SHARED_OPTIONS, *self.formula.options.parameters]

    @property
    def is_built_in(self) -> bool:
        return isinstance(self.source, str)

    @property
    def by_differences(self) -> bool:
        return self.gradient in ("forward", "central")

    def bind(self, S: Array, **options: Any) -> Objective:
        """The objective for this S. Options given here take the place of the choice's."""
        own = {**self.options, **options}
        S = read_only(S) if isinstance(S, np.ndarray) else S  # other runs share it
        return Objective(self.formula, S, self.gradient, own.pop("h"), own)

    def check(self, S: Array) -> None:
        """Try a user's objective once on this S, and raise an `InputError` if it cannot serve."""
        if not self.is_built_in:
            with inside("objective"):
                check_objective(self.bind(S), self.formula, len(S), self.gradient == "autograd")

    @np.errstate(all="ignore")
    def values(self, S: Array, points: Array) -> Array:
        """The objective at each row of `points`."""
        if not self.is_built_in:
            objective = self.bind(S)
            return np.array([objective(w) for w in points], dtype=float)
        squared_length = np.sum(points * points, axis=-1)
        variance = np.sum(points @ S * points, axis=-1) / squared_length
        totals = Totals(np.trace(S), np.sum(S * S))
        return self.values_from(np.maximum(variance, 0), np.sqrt(squared_length), totals)

    def values_from(self, variance: Array, length: Array, totals: Totals, **options: Any) -> Array:
        """A built-in objective's values, which depend on w only through σ² and ‖w‖."""
        formula = self.formula
        own = self.own_options(totals, **options)
        varying = formula.function(*one_variable(variance, length), **own)
        return np.asarray(varying + (formula.constant(totals) if formula.constant else 0))

    def own_options(self, totals: Totals, **options: Any) -> dict[str, Any]:
        """The objective's own options, with the defaults that depend on the data filled in."""
        own = {name: options.get(name, value) for name, value in self.options.items()}
        del own["h"]
        return with_defaults(self.formula, own, totals)


class _Numbers(np.ndarray[Any, Any]):
    """Many problems of one variable each, where a matrix product is an ordinary product."""

    def __matmul__(self, other: Any) -> Any:
        return self * other


def one_variable(variance: Array, length: Array) -> tuple[Array, Array]:
    """S and w as seen along w itself, for many runs or points at once."""
    return np.asarray(variance).view(_Numbers), np.asarray(length).view(_Numbers)


def _formula(source: Any) -> Formula:
    if isinstance(source, str):
        if source not in formulas():
            raise unknown("objective", source, formulas())
        return formulas()[source]
    function = source.load() if isinstance(source, UserCode) else source
    if isinstance(function, Formula):
        return function
    if not callable(function):
        raise InputError(
            "An objective is a name, a function f(S, w), or a file's function as in "
            f'"mine.py:my_loss", not {function!r}.'
        )
    formula = Formula(function)
    try:
        first = next(iter(signature_of(function).bind_partial("S", "w").arguments))
    except (TypeError, ValueError):
        first = None
    if first in (None, "X"):
        raise InputError(
            f"The objective {formula.name} must take the covariance matrix and a vector. "
            f"Write it as `def {formula.name}(S, w):`, where the variance of X @ w is w @ S @ w."
        )
    return formula


def _differentiation(
    formula: Formula, given: Mapping[str, Any]
) -> tuple[GradientMethod, float | None]:
    asked = validate(_Differentiation, {name: given.get(name) for name in ("gradient", "h")})
    method = asked.gradient or ("exact" if formula.gradient else "autograd")
    if method == "exact" and not formula.gradient:
        raise InputError(
            f"The objective {formula.name} has no exact gradient. Leave gradient out, and autograd "
            "will work it out, or choose forward or central.",
            ("gradient",),
        )
    if asked.h is not None and method in ("exact", "autograd"):
        raise InputError(
            f"h is the step of a finite difference, but the gradient is {method}. "
            "Set gradient to forward or central, or leave h out.",
            ("h",),
        )
    return method, asked.h
