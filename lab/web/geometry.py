"""What the 2D and 3D views draw, as coordinates. The page only turns them into pixels."""

from typing import Any

import numpy as np

from lab.core.arrays import Array
from lab.core.directions import angle_between, heading_degrees
from lab.core.problem import Problem
from lab.engine.fit import solve
from lab.engine.plane import Plane, directions_at
from lab.web.bodies import Cloud, Direction

type Answer = dict[str, Any]

DEVIATIONS = 2  # the length of a drawn axis, and the size of the ellipse
FOUND_WITHIN_DEG = 0.5
FOUND_WITHIN_SHARE = 0.05  # of the least error: in a thin cloud, half a degree is far off
TIED_WITHIN = 1e-12  # of the trace


def plane_of(cloud: Cloud) -> Plane:
    problem = cloud.problem(2)
    return Plane(problem, solve(problem).components)


def backdrop(plane: Plane) -> Answer:
    """What every view of two variables shows."""
    return {
        "points": plane.points,
        "mean": plane.mean,
        "treatment": "standardised" if plane.problem.scale else "",
        "caution": _caution(plane.problem, plane.tied),
    }


def describe_points(cloud: Cloud) -> Answer:
    plane = plane_of(cloud)
    problem = plane.problem
    # A point at p on the screen was entered as origin + p × per_unit.
    origin = problem.mean if problem.scale else np.zeros(2)
    per_unit = np.where(problem.constant, 1, problem.scales) if problem.scale else np.ones(2)
    return backdrop(plane) | {
        "origin": origin / cloud.factors,
        "per_unit": per_unit / cloud.factors,
        "axes": _axes(plane.mean, plane.components, plane.variances),
        "ellipse": plane.ellipse(DEVIATIONS),
        "lines": [vars(line) | {"slope": line.slope} for line in plane.lines()],
        "shares": plane.shares,
        "spreads": plane.spreads,
        "scores": plane.scores,
        "verdict": plane.verdict,
        "matrix": problem.description.removeprefix("the "),
        "steps": plane.steps(),
    }


def describe_direction(request: Direction) -> Answer:
    plane = plane_of(request.cloud)
    line = plane.along(directions_at(request.angle_deg))
    chosen = {name: row[0] for name, row in plane.sweep(np.array([request.angle_deg])).items()}
    # A foot stays on the circle whose diameter joins the mean to its point, whatever the angle.
    centres = plane.mean + plane.centred / 2
    radii = np.linalg.norm(plane.centred, axis=1, keepdims=True) / 2
    return backdrop(plane) | {
        "direction": line.direction,
        "feet": line.feet,
        "reach": [(centres - radii).min(axis=0), (centres + radii).max(axis=0)],
        "chosen": chosen,
        "sweep": plane.sweep(),
        "trace": plane.trace,
        "best_deg": heading_degrees(plane.components[0]),
        "sentence": _progress(plane, line.direction, chosen["variance"]),
    }


def describe_space(cloud: Cloud) -> Answer:
    problem = cloud.problem(3)
    fit = solve(problem, k=3)
    centred = problem.centred * problem.unit
    # WebGL draws in float32, which would blur a small cloud far from the origin.
    far = not problem.scale and np.abs(problem.mean).max() > 1e4 * np.abs(centred).max()
    mean = np.zeros(3) if problem.scale or far else problem.mean
    scores, basis = centred @ fit.components[:2].T, fit.components[:2]
    (left, bottom), (right, top) = 1.1 * scores.min(axis=0), 1.1 * scores.max(axis=0)
    corners = mean + np.array([[left, bottom], [right, bottom], [right, top], [left, top]]) @ basis
    axes = _axes(mean, fit.components, fit.variances)
    # A short axis is labelled further out, clear of the cloud.
    distances = np.sqrt(np.maximum(1.3 * DEVIATIONS**2 * fit.variances, 2 * fit.variances[0]))
    label_places = mean + distances[:, np.newaxis] * fit.components
    shares = fit.variances / fit.variances.sum()
    first_tie, second_tie = -np.diff(shares) < TIED_WITHIN
    best_plane = {"corners": corners, "feet": mean + scores @ basis}
    return {
        "points": mean + centred,
        "mean": mean,
        "treatment": "standardised" if problem.scale else "centred" if far else "",
        "caution": _caution(problem, first_tie),
        "axes": axes,
        "plane": None if second_tie else best_plane,
        "ranges": _box(np.vstack([mean + centred, corners, label_places])),
        "label_places": label_places,
        "scores": scores,
        "shares": shares,
        "sentence": f"{_what_is_kept(shares, second_tie)} This uses {problem.description}.",
    }


def _what_is_kept(shares: Array, second_tie: bool) -> str:
    line, plane = f"{shares[0]:.2%}", f"{shares[:2].sum():.2%}"
    if second_tie:
        return (
            f"PC2 and PC3 tie, so no one plane is best: every plane through PC1 keeps {plane} of "
            f"the variance, and PC1 alone keeps {line}."
        )
    return f"The best plane keeps {plane} of the variance, and the best line {line}."


def _axes(mean: Array, components: Array, variances: Array) -> list[Answer]:
    return [
        {"direction": w, "variance": variance, "tip": mean + DEVIATIONS * np.sqrt(variance) * w}
        for w, variance in zip(components, variances, strict=True)
    ]


def _box(points: Array) -> Array:
    """A range for each axis. None is so thin that its ticks would collide."""
    widths = np.ptp(points, axis=0)
    halves = np.maximum(widths, widths.max() / 2) / 2 + 0.06 * widths.max()
    middles = points.min(axis=0) + widths / 2
    return np.column_stack([middles - halves, middles + halves])


def _caution(problem: Problem, tied: bool) -> str:
    """Why these numbers say less than they seem to, if there is a reason."""
    if problem.n == 2:
        return "Two points always lie on a line, so PC1 keeps 100% wherever they are. Add a third."
    if tied:
        return "The largest eigenvalues tie, so PC1 is not unique: other directions are as good."
    return " ".join(problem.notes)


def _progress(plane: Plane, direction: Array, variance: float) -> str:
    angles = angle_between(plane.components, direction)
    largest, least = plane.variances
    # Turning away from PC1 adds this to the error, and turning away from PC2 to the variance.
    excess = (largest - least) * np.sin(angles) ** 2
    near = np.degrees(angles) <= FOUND_WITHIN_DEG
    found = near & (excess <= FOUND_WITHIN_SHARE * least + 1e-24 * largest)
    kept = f"{variance / plane.trace:.2%}"
    if found[0]:
        return (
            f"You have found PC1. It keeps the most variance, {kept}, and so leaves the least "
            "error: one line solves both problems."
        )
    if near[0]:
        above = f"{1 + excess[0] / least:,.1f} times the least" if least else "above zero"
        return (
            f"This line is only {np.degrees(angles[0]):.2g}° from PC1, but the cloud is so thin "
            f"that the error is still {above}."
        )
    if found[1]:
        return f"This is PC2, the worst line. It keeps the least variance, {kept}."
    return (
        f"This line keeps {kept} of the variance. The two numbers always sum to the trace, "
        f"{plane.trace:.4g}, so whatever one gains the other loses."
    )
