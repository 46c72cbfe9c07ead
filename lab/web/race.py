"""A race between iterative solvers, from one start on an objective's surface."""

from typing import Any

import numpy as np

from lab.core.directions import unit
from lab.core.errors import InputError, inside, unknown
from lab.engine.fit import solve
from lab.engine.plane import Plane
from lab.engine.starts import check_start
from lab.solvers.registry import Solver
from lab.web.bodies import Race, Rules
from lab.web.entrants import Own, entrants, is_optimiser, reference
from lab.web.geometry import Answer, backdrop, plane_of
from lab.web.surface import describe_surface

NO_RUN: Answer = {"steps": 0, "step": [], "path": [], "error": [], "predicted_error": []}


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
    with inside("rules"):
        check_start(rules.start, plane.problem)
        surface = describe_surface(plane, rules.objective)
    runs = [
        {"solver": name} | NO_RUN | _run(plane, solver, start=rules.start, **options)
        for name, (solver, options) in line_up(rules, own).items()
    ]
    best = None if plane.tied else plane.components[0]
    return backdrop(plane) | {"best": best, "surface": surface, "runs": runs}


def _run(plane: Plane, solver: Solver, **options: Any) -> Answer:
    try:
        fit = solve(plane.problem, solver, **options)
    except InputError as error:  # the others race without it
        return {"status": "error", "reason": str(error)}
    history, summary = fit.history, fit.summary
    path = np.column_stack([history["w1"], history["w2"]])
    with np.errstate(invalid="ignore"):  # a diverged iterate has no direction
        directions = unit(path)
    run = {
        "objective": summary["objective"][0],
        "status": fit.status,
        "verdict": fit.verdict,
        "reason": fit.reason,
        "steps": fit.steps,
        "step": history["step"],
        "path": path,
        "directions": directions,
        "error": history["angle_error_rad"],
    }
    if plane.tied:  # every direction is an answer, so no error shrinks at any rate
        return run
    return run | {
        "measured_rate": summary["measured_rate"][0],
        "predicted_rate": summary["predicted_rate"][0],
        "predicted_error": history["predicted_error_rad"],
    }
