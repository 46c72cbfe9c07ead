from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lab.core.errors import InputError
from lab.engine.study import Study
from lab.views.components.matrices import check_side, draw_matrix, entries, found_by, written
from lab.views.registry import Drawing, view

if TYPE_CHECKING:
    from matplotlib.figure import FigureBase

TITLES = ("VᵀV: dot products", "VᵀSV: covariances of the scores")


@view("At right angles, and uncorrelated")
def orthogonality(study: Study, *, solver: str | None = None) -> Drawing:
    """The dot products of one solver's components, and the covariances of their scores."""
    if study.k < 2:
        raise InputError("The view orthogonality needs two components or more. Raise k.")
    check_side(study.k, "orthogonality")
    problem, (label, _, components) = study.problem, found_by(study, solver)
    scores = problem.centred @ components.T
    overlaps = components @ components.T
    covariances = problem.in_data_units(scores.T @ scores / problem.divisor)
    names = [f"PC{number + 1}" for number in range(study.k)]

    def draw(panel: FigureBase) -> None:
        for axes, matrix, title in zip(
            panel.subplots(1, 2), (overlaps, covariances), TITLES, strict=True
        ):
            image = draw_matrix(axes, matrix, names, matrix.max(), title)
            panel.colorbar(image, ax=axes, shrink=0.8)

    as_text = written(names, {TITLES[0]: overlaps}, 1)
    as_text |= written(names, {TITLES[1]: covariances}, covariances.max())
    overlap, covariance = (np.abs(np.triu(matrix, 1)).max() for matrix in (overlaps, covariances))
    return Drawing(
        entries(names, dot_product=overlaps, covariance=covariances),
        draw,
        "Any axes at right angles make VᵀV the identity. Only the principal axes also make VᵀSV "
        "diagonal, and its diagonal holds the eigenvalues.",
        f"Off the diagonal, {label}'s largest dot product is {overlap:.1e}, and its largest "
        f"covariance {covariance:.1e}.",
        size=(9.6, 4.4),
        matrices=as_text,
        is_text=bool(as_text),
    )
