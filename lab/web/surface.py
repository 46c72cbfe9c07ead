"""The objective under a race, as heights on a polar mesh that covers the whole plane."""

import inspect

import numpy as np

from lab.core.arrays import Array
from lab.core.directions import heading_degrees
from lab.engine.plane import Plane, directions_at
from lab.objectives.common.choice import ObjectiveChoice
from lab.objectives.registry import formulas
from lab.web.geometry import Answer

SPOKES = 180  # over half a turn, since w and −w have the same value
RINGS = 64


def describe_objectives() -> list[Answer]:
    """Each objective's docstring opens with its formula, then a colon, then what it means."""
    described = []
    for name, formula in formulas().items():
        summary = (inspect.getdoc(formula.function) or name).partition("\n")[0]
        described.append({"name": name, "formula": summary.partition(":")[0], "summary": summary})
    return described


def describe_surface(plane: Plane, name: str) -> Answer:
    """`heights` has a row for each ring and a column for each spoke, from 0 (lowest) to 255.

    Ring i of n has the radius `length` × i / (n − i), so the middle ring passes through the
    minimum and the last lies far out. An objective that ignores the length needs only one ring.
    """
    S, best = plane.problem.covariance, plane.components[0]
    choice = ObjectiveChoice.of({"objective": name})
    objective = choice.bind(S)
    # Starting from PC1 puts one spoke in the valley and another on the narrow ridge.
    heading = float(heading_degrees(best))
    spokes = directions_at(heading + np.arange(SPOKES) * 180 / SPOKES)
    if objective.ignores_length(best):
        length, radii = None, np.ones(1)
    else:
        length, rings = float(np.linalg.norm(objective.rescaled(best))), np.arange(RINGS)
        radii = np.maximum(rings / (RINGS - rings), 1e-6)
    points = (length or 1) * radii[:, np.newaxis, np.newaxis] * spokes
    values = choice.values(S, points.reshape(-1, 2)).reshape(len(radii), SPOKES)
    return {
        "objective": name,
        "heading_deg": heading,
        "length": length,
        # On a flat surface, the rounding must not be drawn as hills.
        "heights": [[0]] if plane.tied and length is None else _heights(values, radii),
    }


def _heights(values: Array, radii: Array) -> Array:
    """A log scale, which shows the shape of the valley and of the walls at once."""
    excess = values - values.min()
    typical = np.median(excess[radii <= 1])
    # The ceiling keeps an infinite ridge from washing out the rest.
    highest = np.clip(excess[radii <= 3].max(), typical, 1000 * typical)
    heights = np.log1p(30 * excess / typical) / np.log1p(30 * highest / typical)
    return np.asarray(np.round(255 * np.minimum(heights, 1)), dtype=int)
