from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lab.core.arrays import EPS, Array
from lab.core.directions import unit
from lab.core.errors import InputError
from lab.engine.study import Study
from lab.objectives.common.choice import ObjectiveChoice
from lab.report.style import Look, ink, legend_beside, line_style, log_axis, marker
from lab.report.tables import as_frame, stacked
from lab.views.registry import Drawing, view

if TYPE_CHECKING:
    from matplotlib.figure import FigureBase

DIRECTIONS, MAX_VARIABLES = 15, 100
ORDERS = {"forward": 1, "central": 2}


@view("The error of a numerical gradient")
def gradient_check(study: Study) -> Drawing:
    """Finite differences and autograd against the formula for ∇(1/σ²), as h shrinks."""
    d, eigenvalues = study.problem.d, study.reference.eigenvalues
    if not 2 <= d <= MAX_VARIABLES:
        raise InputError(f"The view gradient_check needs 2 to {MAX_VARIABLES} variables, not {d}.")
    if np.ptp(eigenvalues) <= 1e-9 * eigenvalues[0]:
        raise InputError("All the eigenvalues tie, so the gradient is zero: nothing to check.")
    S = study.problem.covariance / eigenvalues[0]
    directions = unit(np.random.default_rng(study.seed).standard_normal((DIRECTIONS, d)))
    sizes = 10 ** np.linspace(-15, -1, 29)

    def taken(method: str, h: float | None = None) -> Array:
        objective = ObjectiveChoice.of({"gradient": method, "h": h}).bind(S)
        return np.array([objective.gradient(w) for w in directions])

    exact = taken("exact")
    gradients = {name: [taken(name, h) for h in sizes] for name in ORDERS}
    gradients["autograd"] = [taken("autograd")] * len(sizes)
    tables = {}
    for name, found in gradients.items():
        misses = np.linalg.norm(found - exact, axis=-1) / np.linalg.norm(exact, axis=-1)
        tables[name] = as_frame({"method": name, "h": sizes, "error": np.median(misses, axis=1)})
    best = stacked(
        [
            tables[name].nsmallest(1, "error").assign(predicted_h=EPS ** (1 / (order + 1)))
            for name, order in ORDERS.items()
        ]
    )

    def draw(panel: FigureBase) -> None:
        axes = panel.subplots()
        for place, (name, table) in enumerate(tables.items()):
            look: Look = line_style(place) | {"marker": marker(place) if name in ORDERS else ""}
            axes.plot(sizes, np.maximum(table["error"], 1e-16), label=name, markersize=5, **look)
        for order, dashes, label in ((1, "-", "h + ε/h"), (2, ":", "h² + ε/h")):
            theory = sizes**order + EPS / sizes
            axes.plot(sizes, theory, dashes, color=ink(), linewidth=1, label=f"theory: {label}")
        log_axis(axes, "x")
        log_axis(axes, "y")
        axes.set(xlabel="h", ylabel="relative error of the gradient")
        axes.grid(True)
        legend_beside(axes)

    lows = (
        f"{name} differences reach {low:.0e}, at h = {h:.0e}"
        for name, low, h in zip(best["method"], best["error"], best["h"], strict=True)
    )
    return Drawing(
        stacked(tables.values()),
        draw,
        f"Each mark is the median over {DIRECTIONS} random unit vectors w. To the right, the "
        "surface curves within the step h. To the left, two nearly equal numbers are subtracted "
        "and their rounding, ε = 2e-16, is divided by h. Theory gives the slopes, not the height.",
        f"At best, {'; '.join(lows)}. Autograd's error is {tables['autograd']['error'][0]:.0e}.",
        extra_tables={"best": best},
    )
