"""One student's problem, and its right answers."""

import hmac
import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from lab.classroom.assignment import Assignment
from lab.core.arrays import Array
from lab.core.directions import heading_degrees, unit
from lab.core.errors import InputError
from lab.core.problem import Problem
from lab.data.sets import load_data_set
from lab.engine.fit import solve

START_DEGREES = (30, 70)  # from PC1: never lucky or unlucky, and too loose to give PC1 away


@dataclass(frozen=True)
class Personal:
    problem: Problem
    start: Array


def personal_problem(assignment: Assignment, secret: str, student_id: str) -> Personal:
    """The spectrum sets the difficulty, so it is shared. Rotation, scale and centre are not."""
    message = json.dumps([assignment.name, student_id]).encode()
    rng = np.random.default_rng(int.from_bytes(hmac.digest(secret.encode(), message, "sha256")))
    cloud, d = assignment.data, len(assignment.data.eigenvalues)
    X = load_data_set("spectrum", rng, n=cloud.n, eigenvalues=cloud.eigenvalues).values
    X = X * np.exp(rng.uniform(*np.log(cloud.scale)))
    X = X + rng.uniform(1, 5, d) * rng.choice([-1, 1], d) * X.std()
    thinnest = X.std(axis=0).max() * np.sqrt(min(cloud.eigenvalues) / max(cloud.eigenvalues))
    problem = Problem(np.round(X, 7 - int(np.log10(thinnest))), ddof=assignment.ddof)

    first, second, *rest = solve(problem, "svd", k=d).components
    # The start holds as much of PC2 for everyone, since that part is the slowest to fade.
    others = rng.choice([-1, 1], d - 1) @ np.array([second, *rest])
    angle = np.radians(rng.uniform(*START_DEGREES))
    return Personal(problem, np.round(np.cos(angle) * first + np.sin(angle) * unit(others), 3))


def right_answers(assignment: Assignment, personal: Personal) -> dict[str, Any]:
    """Everything that an assignment could ask about this problem."""
    exact = solve(personal.problem, "svd", k=personal.problem.d)
    summaries = {
        label: solve(personal.problem, name, start=personal.start, **options).summary
        for label, (name, options) in assignment.rivals.items()
    }

    def by_solver(column: str) -> dict[str, float]:
        """A solver that never arrives has no steps, and some have no rate: those are not asked."""
        values = {label: float(summary[column][0]) for label, summary in summaries.items()}
        return {label: value for label, value in values.items() if np.isfinite(value)}

    answers = {
        "angle_deg": float(heading_degrees(exact.components[0])),
        "component": exact.components[0].tolist(),
        "eigenvalues": exact.variances.tolist(),
        "steps": {label: int(steps) for label, steps in by_solver("steps_to_agree").items()},
        "predicted_rate": by_solver("predicted_rate"),
    }
    for name in assignment.asked:
        if answers[name] == {}:
            raise InputError(f"The assignment asks for {name}, but none of its solvers has any.")
    return answers
