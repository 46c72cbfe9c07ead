"""Where a search begins, and the random numbers of a run."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lab.core.arrays import Array
from lab.core.errors import InputError, inside
from lab.core.options import Count, Number, Strict, validate
from lab.core.problem import Problem
from lab.engine.reference import reference_for

DATA_STREAM, START_STREAM, SOLVER_STREAM = range(3)


class Bearing(Strict):
    """A start given by where it points: at an angle in the plane, or near an eigenvector."""

    angle_deg: Number | None = None
    component: Count | None = None
    off_rad: Number | None = None


def _read_start(start: Any) -> Array | Bearing | None:
    """Check as much of a start as does not depend on the data."""
    if start is None:
        return None
    with inside("start"):
        if isinstance(start, Mapping):
            bearing = validate(Bearing, start, "start key")
            given = bearing.model_dump(exclude_none=True).keys()
            if given not in ({"angle_deg"}, {"component"}, {"component", "off_rad"}):
                raise InputError(_FORMS)
            return bearing
        try:
            vector = np.array(start, dtype=float).ravel()
        except (ValueError, TypeError):
            raise InputError(_FORMS) from None
        if not 1e-50 < np.abs(vector).max(initial=0) < 1e50:
            raise InputError(
                "start needs a direction: finite numbers of ordinary size, not all zero."
            )
        return vector


_FORMS = (
    "start must be a list with a number for each variable, or {angle_deg: 30}, or "
    "{component: 2, off_rad: 1e-6}."
)


def check_start(start: Any, problem: Problem) -> Array | None:
    """The vector that a start in any form stands for, on this problem."""
    form = _read_start(start)
    with inside("start"):
        if isinstance(form, Bearing) and form.component:
            return _near_component(form.component, form.off_rad or 0.0, problem)
        if isinstance(form, Bearing):
            return _at_angle(form.angle_deg or 0.0, problem.d)
        if form is not None and len(form) != problem.d:
            raise InputError(
                f"start has {len(form)} numbers, but the data has {problem.d} variables."
            )
    return form


def _at_angle(degrees: float, d: int) -> Array:
    if d != 2:
        raise InputError(
            f"angle_deg is for two variables, and the data has {d}. Give a list of {d} numbers, "
            "or a start such as {component: 2, off_rad: 0.1}.",
            ("angle_deg",),
        )
    angle = np.radians(degrees)
    vector = np.array([np.cos(angle), np.sin(angle)])
    return vector.round() + 0.0 if degrees % 90 == 0 else vector  # cos(π/2) rounds to 6e-17


def _near_component(component: int, off_rad: float, problem: Problem) -> Array:
    """An eigenvector, tilted towards PC1. PC1 itself is tilted towards PC2."""
    axes = reference_for(problem).components
    if component > len(axes):
        message = f"component is {component}, but the data has only {len(axes)} components."
        raise InputError(message, ("component",))
    if len(axes) == 1:
        return np.array(axes[0])
    towards = axes[1] if component == 1 else axes[0]
    return np.asarray(np.cos(off_rad) * axes[component - 1] + np.sin(off_rad) * towards)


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
