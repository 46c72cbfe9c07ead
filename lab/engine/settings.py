"""A solver with its options checked: everything about a run except the data."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from lab.core.errors import InputError, unknown
from lab.core.options import NonNegative, Strict, Whole, validate
from lab.core.problem import Problem
from lab.solvers.registry import Solver

STEP_LIMIT = 10_000_000
IN_DATA_UNITS = ("step_size", "beta")


class StoppingRule(Strict):
    tol: NonNegative
    max_steps: Annotated[Whole, Field(le=STEP_LIMIT)]


@dataclass(frozen=True)
class Settings:
    solver: Solver
    options: Mapping[str, Any]  # in a batch, a number may be an array with a value for each run
    tol: float
    max_steps: int
    agree_within_rad: float


def option_names(solver: Solver) -> list[str]:
    return [
        *solver.options.parameters,
        *(() if solver.kind == "direct" else StoppingRule.model_fields),
    ]


def configure(
    solver: Solver, given: Mapping[str, Any], agree_within_rad: float | None = None
) -> Settings:
    """Check the options given for a solver, `tol` and `max_steps` among them."""
    for name in given:
        if name not in solver.options.parameters and name not in StoppingRule.model_fields:
            raise unknown(f"{solver.name} option", name, option_names(solver), (name,))
    limits: dict[str, Any] = {"tol": solver.tol, "max_steps": solver.max_steps}
    if chosen := {name: given[name] for name in limits if given.get(name) is not None}:
        limits = validate(StoppingRule, limits | chosen).model_dump()
    own = {name: value for name, value in given.items() if name in solver.options.parameters}
    options = solver.options.resolve(own)
    within = agree_within_rad or solver.agree_within_rad
    return Settings(solver, options, limits["tol"], limits["max_steps"], within)


def check_fits(settings: Settings, problem: Problem) -> None:
    for name in IN_DATA_UNITS:
        if problem.unit != 1 and settings.options.get(name) is not None:
            raise InputError(
                f"The data's spread is about {problem.unit:.0e}, beyond 1e±30, where an explicit "
                f"{name} would overflow. Leave it out, or change the data's units.",
                (name,),
            )


def check_k(k: Any, d: int) -> None:
    if isinstance(k, bool) or not isinstance(k, int | np.integer) or k < 1:
        raise InputError(f"k must be a whole number from 1 to {d}, not {k!r}.", ("k",))
    if k > d:
        raise InputError(
            f"k is {k}, but {d} variables have only {d} components. Choose k from 1 to {d}.", ("k",)
        )
