"""A race between iterative solvers, from one start on the error surface."""

from typing import Any

import numpy as np

from lab.core.arrays import EPS
from lab.core.directions import unit
from lab.core.errors import inside, unknown
from lab.engine.fit import Fit, solve
from lab.engine.plane import Plane, directions_at
from lab.report.style import COLOURS
from lab.solvers.registry import find_solver, list_solvers
from lab.web.bodies import Race, Rules
from lab.web.geometry import Answer, backdrop, plane_of

OPENING_SOLVERS = ("numerical_gd", "gradient_ascent", "power")
WEDGE_DEG = 2


def entrants() -> list[Answer]:
    """The solvers that follow one vector, so that it has a path to draw."""
    names = dict.fromkeys([*OPENING_SOLVERS, *list_solvers()])
    solvers = [solver for solver in map(find_solver, names) if solver.kind == "iterative"]
    colours = (*COLOURS, "#8C510A", "#44AA99")
    return [
        {
            "name": solver.name,
            "summary": solver.summary,
            "colour": colours[place % len(colours)],
            "chosen": solver.name in OPENING_SOLVERS,
        }
        for place, solver in enumerate(solvers)
    ]


def options_by_solver(rules: Rules) -> dict[str, dict[str, Any]]:
    """Each solver's options: the same for the race and for the experiment that repeats it."""
    allowed = [entrant["name"] for entrant in entrants()]
    options: dict[str, dict[str, Any]] = {}
    for name in rules.solvers:
        if name not in allowed:
            raise unknown("iterative solver", name, allowed, ("rules", "solvers"))
        options[name] = {"max_steps": rules.max_steps}
        if rules.step_size is not None and "step_size" in find_solver(name).options.parameters:
            options[name]["step_size"] = rules.step_size
    return options


def describe_race(race: Race) -> Answer:
    plane, entries = plane_of(race.cloud), options_by_solver(race.rules)
    with inside("rules"):
        fits = [
            solve(plane.problem, name, start=race.rules.start, **options)
            for name, options in entries.items()
        ]
    return backdrop(plane) | {
        "best": plane.components[0],
        "surface": _surface(plane),
        "runs": [_run(fit) for fit in fits],
    }


def _run(fit: Fit) -> Answer:
    history = fit.history
    path = np.column_stack([history["w1"], history["w2"]])
    with np.errstate(invalid="ignore"):  # a diverged iterate has no direction
        directions = unit(path)
    wrong = "" if fit.verdict == "agrees" else f", {fit.verdict}"
    return {
        "solver": fit.solver.name,
        "steps": fit.steps,
        "outcome": fit.status + wrong,
        "reason": fit.reason,
        "measured_rate": fit.summary["measured_rate"][0],
        "predicted_rate": fit.summary["predicted_rate"][0],
        "step": history["step"],
        "path": path,
        "directions": directions,
        "error": history["angle_error_rad"],
        "predicted_error": history["predicted_error_rad"],
    }


def _surface(plane: Plane) -> list[Answer]:
    """1/σ² depends on w's direction alone, so wedges draw it exactly at any zoom.

    A wedge's height is its log error, from 0 in the valley to 1 on the ridge.
    """
    # Starting from PC1 centres one wedge on the valley and another on the narrow ridge.
    run, rise = plane.components[0]
    degrees = np.degrees(np.arctan2(rise, run)) + np.arange(0, 360, WEDGE_DEG)
    share = plane.sweep(degrees)["variance"] / plane.variances[0]
    log_error = -np.log(np.maximum(share, EPS))
    # The bounds keep a flat surface pale, and an infinite ridge from washing out the rest.
    heights = np.clip(log_error / np.clip(log_error.max(), 1, 7), 0, 1)
    edges = directions_at(degrees[:, np.newaxis] + [-WEDGE_DEG / 2, WEDGE_DEG / 2])
    return [{"edges": pair, "height": height} for pair, height in zip(edges, heights, strict=True)]
