"""A solver with its options checked: everything about a run except the data."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from lab.core.errors import InputError, unknown
from lab.core.options import NonNegative, Strict, Whole, validate
from lab.core.problem import Problem
from lab.objectives.common.choice import DEFAULT_OBJECTIVE, SHARED_OPTIONS, ObjectiveChoice
from lab.objectives.registry import formulas
from lab.solvers.common.forms import FORMS
from lab.solvers.registry import Solver

STEP_LIMIT = 10_000_000


class WhenToStop(Strict):
    tol: NonNegative
    max_steps: Annotated[Whole, Field(le=STEP_LIMIT)]


@dataclass(frozen=True, eq=False)
class Settings:
    solver: Solver
    options: Mapping[str, Any]  # the solver's and its objective's, with the defaults filled in
    objective: ObjectiveChoice | None  # what it minimises, if it is an optimiser
    tol: float
    max_steps: int
    agree_within_rad: float

    @cached_property
    def in_data_units(self) -> list[str]:
        """The options that were given, and whose right value depends on the data's units."""
        marked = self.solver.options.in_data_units
        if self.objective:
            marked = marked | self.objective.formula.options.in_data_units
        given = [name for name, value in self.options.items() if value is not None]
        return [name for name in given if name in marked]

    @property
    def by_differences(self) -> bool:
        """Whether the gradient is an estimate from finite differences."""
        estimated = self.objective is not None and self.objective.by_differences
        return estimated or self.solver.finite_differences

    @property
    def may_be_noisy(self) -> bool:
        """Whether it could be sampling the rows, so that a rise in the residual says nothing."""
        return self.solver.stochastic or self.solver.form.first == "X"

    @property
    def samples_at_random(self) -> bool:
        return self.solver.stochastic or (self.may_be_noisy and self.solver.options.takes_rng)

    @cached_property
    def batch_key(self) -> tuple[Any, ...]:
        """Equal for settings that differ only in the values of real-valued options."""
        return self.tol, self.max_steps, self.agree_within_rad, *map(_key, self.options.values())


def _key(value: Any) -> Any:
    if type(value) is float:
        return float, value == 0  # dividing by zero raises for a number, and not for an array
    return value if isinstance(value, str | int | None) else ("object", id(value))


def option_names(solver: Solver) -> list[str]:
    """Every option that this solver takes, with one built-in objective or another."""
    names = list(solver.options.parameters)
    if solver.form.first == "objective":
        names += SHARED_OPTIONS
        names += [name for each in formulas().values() for name in each.options.parameters]
    return names if solver.kind == "direct" else [*names, *WhenToStop.model_fields]


def configure(
    solver: Solver,
    given: Mapping[str, Any],
    agree_within_rad: float | None = None,
    folder: Path = Path(),
) -> Settings:
    """Check the options given for a solver. A user's objective is looked for in `folder`."""
    objective = ObjectiveChoice.of(given, folder) if solver.form.first == "objective" else None
    _check_names(solver, objective, given)
    options = solver.options.resolve(own_options(solver, given))
    if objective:
        chosen = given.get("objective") or DEFAULT_OBJECTIVE
        options = {
            "objective": chosen,
            "gradient": objective.gradient,
            **objective.options,
        } | options
    elif solver.pairing:
        objective = ObjectiveChoice.of(solver.pairing(**options))

    limits: dict[str, Any] = {"tol": solver.tol, "max_steps": solver.max_steps}
    if changed := {name: given[name] for name in limits if given.get(name) is not None}:
        limits = validate(WhenToStop, limits | changed).model_dump()
    within = agree_within_rad or solver.agree_within_rad
    return Settings(solver, options, objective, limits["tol"], limits["max_steps"], within)


def own_options(solver: Solver, options: Mapping[str, Any]) -> dict[str, Any]:
    """Those that are parameters of the solver's function."""
    return {name: value for name, value in options.items() if name in solver.options.parameters}


def _check_names(
    solver: Solver, objective: ObjectiveChoice | None, given: Mapping[str, Any]
) -> None:
    parameters = solver.options.parameters
    known = [*parameters, *(objective.option_names if objective else ()), *WhenToStop.model_fields]
    for name in given:
        if name in known:
            continue
        owners = [each.name for each in formulas().values() if name in each.options.parameters]
        if objective and owners:
            raise InputError(
                f"The objective {objective.name} has no option {name}. "
                f"Leave it out, or set objective to {owners[0]}.",
                (name,),
            )
        choices = known if objective else option_names(solver)
        raise unknown(f"{solver.name} option", name, choices, (name,))
    for name, parameter in parameters.items():
        if parameter.default is parameter.empty and name not in given:
            # In a function that takes neither, it may have been meant as the start or as k.
            forms = "" if solver.form.takes_start or solver.form.count else f" {FORMS}"
            raise InputError(
                f"The option {name!r} of {solver.name} is missing. Add it, or give it a "
                f"default.{forms}"
            )


def check_fits(settings: Settings, problem: Problem) -> None:
    """Refuse settings that cannot work on this problem."""
    if problem.unit != 1 and settings.in_data_units:
        name = settings.in_data_units[0]
        raise InputError(
            f"The data's spread is about {problem.unit:.0e}, beyond 1e±30, where an explicit "
            f"{name} would overflow. Leave it out, or change the data's units.",
            (name,),
        )
    if settings.objective and not settings.objective.is_built_in:
        settings.objective.check(problem.covariance)


def check_k(k: Any, d: int) -> None:
    if isinstance(k, bool) or not isinstance(k, int | np.integer) or k < 1:
        raise InputError(f"k must be a whole number from 1 to {d}, not {k!r}.", ("k",))
    if k > d:
        raise InputError(
            f"k is {k}, but {d} variables have only {d} components. Choose k from 1 to {d}.", ("k",)
        )
