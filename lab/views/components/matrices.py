"""Small matrices as heat maps and as tables: shared by the views that show them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from lab.core.arrays import Array, Columns
from lab.core.errors import InputError, unknown
from lab.engine.study import Study
from lab.report.style import INK, power_of_ten, shorten_all
from lab.report.tables import Tabular

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.image import AxesImage

MAX_SIDE, MAX_WRITTEN_SIDE, MAX_NAMED_SIDE = 200, 6, 14


def check_side(side: int, view: str) -> None:
    if side > MAX_SIDE:
        raise InputError(f"The view {view} draws matrices up to {MAX_SIDE} wide, not {side:,}.")


def draw_matrix(
    axes: Axes, matrix: Array, names: Sequence[str], limit: float, title: str
) -> AxesImage:
    """Red is positive and blue negative, out to ±limit."""
    image = axes.imshow(matrix, cmap="RdBu_r", vmin=-limit, vmax=limit)
    places = range(0, len(names), 1 if len(names) <= MAX_NAMED_SIDE else len(names) // 6)
    labels = shorten_all([names[place] for place in places], 14)
    slanted = len(labels) <= MAX_WRITTEN_SIDE and sum(map(len, labels)) > 18
    turn = 45 if slanted else 90 * (len(labels) > MAX_WRITTEN_SIDE)
    axes.set_xticks(places, labels, rotation=turn, ha="right" if slanted else "center")
    axes.set_yticks(places, labels)
    axes.tick_params(length=0, labelsize=10 if len(labels) <= 8 else 8)
    axes.spines[:].set_visible(False)
    if len(names) <= MAX_WRITTEN_SIDE:
        # A cell has room for three digits, so the title takes any power of ten.
        factor = 1 if 0.5 < limit < 10 or not limit else 10 ** np.floor(np.log10(limit))
        title += "" if factor == 1 else f" (× {power_of_ten(factor)})"
        size = 10 if len(names) <= 4 else 8
        for (row, column), value in np.ndenumerate(matrix):
            text = f"{value / factor:z.2f}"
            colour = "white" if abs(value) > 0.6 * limit else INK
            text = "0" if abs(value) < 1e-7 * limit else text.replace("-", "−")
            cell = axes.text(column, row, text, ha="center", va="center", color=colour, size=size)
            cell.set_in_layout(False)
    axes.set_title(title)
    return image


def as_text(matrix: Array, rows: Sequence[str], columns: Sequence[str], unit: float) -> Tabular:
    """The matrix as a page shows it, with the decimals that it takes to see `unit`."""
    decimals = -int(np.floor(np.log10(unit))) if unit > 0 else 0
    style = f"z,.{max(decimals, 0)}f" if -4 < decimals < 7 else "z.3g"
    shown = np.where(np.abs(matrix) < unit / 2, 0, matrix)
    texts = [[format(value, style).replace("-", "−") for value in column] for column in shown.T]
    return {"": list(rows), **dict(zip(columns, texts, strict=True))}


def written(
    names: Sequence[str], matrices: Mapping[str, Array], limit: float
) -> dict[str, Tabular]:
    """As text too, the square matrices that are small enough for their pictures to hold numbers."""
    if len(names) > MAX_WRITTEN_SIDE:
        return {}
    return {title: as_text(each, names, names, limit / 1000) for title, each in matrices.items()}


def entries(names: Sequence[str], **matrices: Array) -> Columns:
    """A row for each cell, with a column for each of the matrices."""
    labels = np.array(names, dtype=object)
    row, column = np.indices((len(names), len(names))).reshape(2, -1)
    places = {"row": labels[row], "column": labels[column], "diagonal": row == column}
    return places | {name: matrix.ravel() for name, matrix in matrices.items()}


def found_by(study: Study, solver: str | None) -> tuple[str, Array, Array]:
    """A solver's label, variances and components in the first trial. By default the first's."""
    label = next(iter(study.solvers)) if solver is None else solver
    if label not in study.solvers:
        raise unknown("solver", label, study.solvers, ("solver",))
    rows = (study.summary["solver"] == label) & (study.summary["trial"] == 1)
    own, components = study.summary[rows], study.components[rows, : study.problem.d]
    if not np.isfinite(components).all():
        raise InputError(f"{label} gave no answer to draw. {own['reason'].iloc[-1]}", ("solver",))
    return label, own["variance"].to_numpy(), components
