"""A race between iterative solvers, from one start on an objective's surface."""

from typing import Any

import numpy as np

from lab.core.directions import unit
from lab.core.errors import inside, unknown
from lab.engine.fit import Fit, solve
from lab.solvers.registry import Solver
from lab.web.bodies import Race, Rules
from lab.web.entrants import Own, entrants, is_optimiser, reference
from lab.web.geometry import Answer, backdrop, plane_of
from lab.web.surface import describe_surface


def line_up(rules: Rules, own: Own) -> dict[str, tuple[Solver, dict[str, Any]]]:
    """Each solver with its options: the same for the race and for its experiment file."""
    allowed = entrants([code for code in own if reference(code) in rules.solvers])
    chosen = {}
    for name in rules.solvers:
        if name not in allowed:
            raise unknown("iterative solver", name, allowed, ("rules", "solvers"))
        solver = allowed[name]
        options: dict[str, Any] = {"max_steps": rules.max_steps}
        if is_optimiser(solver):
            options["objective"] = rules.objective
        if rules.step_size is not None and "step_size" in solver.options.parameters:
            options["step_size"] = rules.step_size
        chosen[name] = solver, options
    return chosen


def describe_race(race: Race, own: Own) -> Answer:
    plane, rules = plane_of(race.cloud), race.rules
    chosen = line_up(rules, own)
    with inside("rules"):
        surface = describe_surface(plane, rules.objective)
        fits = {
            name: solve(plane.problem, solver, start=rules.start, **options)
            for name, (solver, options) in chosen.items()
        }
    return backdrop(plane) | {
        "best": None if plane.tied else plane.components[0],
        "surface": surface,
        "runs": [_run(name, fit, plane.tied) for name, fit in fits.items()],
    }


def _run(name: str, fit: Fit, tied: bool) -> Answer:
    history = fit.history
    path = np.column_stack([history["w1"], history["w2"]])
    with np.errstate(invalid="ignore"):  # a diverged iterate has no direction
        directions = unit(path)
    wrong = "" if fit.verdict == "agrees" else f", {fit.verdict}"
    run = {
        "solver": name,
        "objective": fit.summary["objective"][0],
        "steps": fit.steps,
        "outcome": fit.status + wrong,
        "reason": fit.reason,
        "step": history["step"],
        "path": path,
        "directions": directions,
        "error": history["angle_error_rad"],
    }
    if tied:  # every direction is an answer, so no error shrinks at any rate
        return run | {"measured_rate": None, "predicted_rate": None, "predicted_error": []}
    return run | {
        "measured_rate": fit.summary["measured_rate"][0],
        "predicted_rate": fit.summary["predicted_rate"][0],
        "predicted_error": history["predicted_error_rad"],
    }
