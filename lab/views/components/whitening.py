from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lab.core.errors import InputError
from lab.core.options import Positive
from lab.engine.study import Study
from lab.report.style import VERMILION, ink, legend_below
from lab.views.components.matrices import check_side, draw_matrix, entries, written
from lab.views.geometry.plane import Cloud, draw_points, frame
from lab.views.registry import Drawing, view

if TYPE_CHECKING:
    from matplotlib.figure import FigureBase


@view("Whitening, and what it does to noise")
def whitening(study: Study, *, noise: Positive | None = None) -> Drawing:
    """Scores divided by their spreads. `noise` is the spread of an error added to every cell.

    It is in the data's units, or in standard deviations when standardising. Left out, it is a
    twentieth of the spread along PC1.
    """
    problem, reference = study.problem, study.reference
    spreads = np.sqrt(reference.eigenvalues)
    count = int(np.sum(spreads > reference.rounding))  # a component with no spread is left out
    if count < 2:
        raise InputError("The view whitening needs data that varies in at least two directions.")
    check_side(count, "whitening")
    spreads, V = spreads[:count] * problem.unit, reference.components[:count].T
    scores = problem.centred @ V * problem.unit
    white = scores / spreads
    covariance = white.T @ white / problem.divisor
    noise = noise or spreads[0] / 20
    errors = noise * np.random.default_rng(study.seed).standard_normal(problem.X.shape)
    measured = np.sqrt(np.mean((errors @ V / spreads) ** 2, axis=0))
    numbers, rows = np.arange(1, count + 1), Cloud.of(study).rows
    names = [f"PC{number}" for number in numbers]

    def draw(panel: FigureBase) -> None:
        (before, after), (matrix, bars) = panel.subplots(2, 2)
        for axes, points, title in ((before, scores, "Scores"), (after, white, "Whitened scores")):
            frame(axes, points[rows][:, [0, -1]], (names[0], names[-1]), flattest=1)
            draw_points(axes, points[rows][:, [0, -1]], markersize=3.5)
            axes.set_title(title)
        draw_matrix(matrix, covariance, names, 1, "Covariance after whitening")
        bars.bar(numbers, measured, color=VERMILION, label="measured")
        bars.plot(numbers, noise / spreads, "o", color=ink(), markersize=5, label="noise / √λ")
        bars.set(title="Noise after whitening", xlabel="component", ylabel="spread (signal = 1)")
        bars.locator_params(axis="x", integer=True)
        legend_below(panel, bars.get_legend_handles_labels()[0])

    table = {"component": numbers, "spread": spreads, "noise": measured}
    table |= {"predicted_noise": noise / spreads, "gain_over_pc1": measured / measured[0]}
    points = {"row": rows + 1, "first": scores[rows, 0], "last": scores[rows, -1]}
    points |= {"first_whitened": white[rows, 0], "last_whitened": white[rows, -1]}
    return Drawing(
        table,
        draw,
        "Dividing each score by √λ gives every direction a variance of 1. An error of the same "
        "size in every cell is divided by √λ too, so it grows most where the data varied least.",
        f"The whitened covariance is within {np.abs(covariance - np.eye(count)).max():.0e} of the "
        f"identity. Noise of {noise:.3g} becomes {measured[0]:.3g} on PC1 and {measured[-1]:.3g} "
        f"on PC{count}.",
        size=(8.8, 7.6),
        matrices=written(names, {"Covariance after whitening": covariance}, 1),
        extra_tables={"covariance": entries(names, covariance=covariance), "points": points},
    )
