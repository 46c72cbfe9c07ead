"""A solver with its options checked: everything about a run except the data."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from lab.core.arrays import Array
from lab.core.errors import InputError, unknown
from lab.core.options import NonNegative, Strict, Whole, validate
from lab.core.problem import Problem
from lab.solvers.registry import Solver

STEP_LIMIT = 10_000_000
IN_DATA_UNITS = ("step_size", "beta")
DATA_STREAM, START_STREAM, SOLVER_STREAM = range(3)


class Limits(Strict):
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
    return [*solver.options.parameters, *(() if solver.kind == "direct" else Limits.model_fields)]


def configure(
    solver: Solver, given: Mapping[str, Any], agree_within_rad: float | None = None
) -> Settings:
    """Check the options given for a solver, `tol` and `max_steps` among them."""
    for name in given:
        if name not in solver.options.parameters and name not in Limits.model_fields:
            raise unknown(f"{solver.name} option", name, option_names(solver), (name,))
    limits: dict[str, Any] = {"tol": solver.tol, "max_steps": solver.max_steps}
    if chosen := {name: given[name] for name in limits if given.get(name) is not None}:
        limits = validate(Limits, limits | chosen).model_dump()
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


def check_start(start: Any, d: int) -> Array | None:
    if start is None:
        return None
    try:
        vector = np.array(start, dtype=float).ravel()
    except (ValueError, TypeError):
        raise InputError(f"start must be a list of {d} numbers.", ("start",)) from None
    if len(vector) != d:
        message = f"start has {len(vector)} numbers, but the data has {d} variables."
        raise InputError(message, ("start",))
    if not 1e-50 < np.abs(vector).max() < 1e50:
        message = "start needs a direction: finite numbers of ordinary size, not all zero."
        raise InputError(message, ("start",))
    return vector


def random_stream(seed: int, repeat: int, purpose: int) -> np.random.Generator:
    """Data, starts and solvers draw from separate streams, so none disturbs another."""
    return np.random.default_rng([seed, repeat, purpose])


def draw_starts(d: int, k: int, start: Array | None, seed: int, repeat: int) -> Array:
    """A start for each component, as columns. A given start is for the first."""
    starts = random_stream(seed, repeat, START_STREAM).standard_normal((k, d))
    starts /= np.linalg.norm(starts, axis=1, keepdims=True)
    if start is not None:
        starts[0] = start
    return starts.T
