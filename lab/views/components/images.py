from __future__ import annotations

import math
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field

from lab.core.arrays import Array
from lab.core.errors import InputError
from lab.core.options import Count, NonNegative
from lab.core.problem import Problem
from lab.engine.reference import reference_for
from lab.engine.study import Study
from lab.report.tables import stacked
from lab.views.components.low_rank import errors_by_rank
from lab.views.registry import Drawing, view

if TYPE_CHECKING:
    from matplotlib.figure import FigureBase


@view("Images rebuilt from a few components")
def images(
    study: Study,
    *,
    ranks: Annotated[list[Count], Field(min_length=1, max_length=8)] | None = None,
    noise: NonNegative = 0.0,
    count: Annotated[Count, Field(le=20)] = 10,
    width: Count | None = None,
) -> Drawing:
    """The first rows as pictures, `width` pixels wide. With `noise`, PCA sees only noisy copies."""
    clean = study.problem.X.astype(float)
    n, d = clean.shape
    width = _checked_width(d, width)
    if study.problem.scale:
        raise InputError("Pixels share one unit. Use the view images with scale: false.")
    given = clean + noise * np.random.default_rng(study.seed).standard_normal((n, d))
    problem = Problem(given) if noise else study.problem
    axes, centred = reference_for(problem).axes, given - problem.mean
    ranks = ranks or sorted({max(len(axes) // part, 1) for part in (32, 16, 8, 4, 2)})
    if max(ranks) > len(axes):
        raise InputError(f"The data has {len(axes)} components, not {max(ranks)}.", ("ranks",))

    errors = errors_by_rank(centred, axes[: max(ranks)], clean - problem.mean)
    strips = {"original": (clean[:count], 0.0)}
    if noise:
        strips["with noise"] = (given[:count], float(np.sum((given - clean) ** 2)))
    for k in ranks:
        strips[f"k = {k}"] = (centred[:count] @ axes[:k].T @ axes[:k] + problem.mean, errors[k])
    typical = np.sqrt([squares / clean.size for _, squares in strips.values()])
    tiles = np.vstack([_side_by_side(rows, width) for rows, _ in strips.values()])
    down, across = tiles.shape

    def draw(panel: FigureBase) -> None:
        sheet = panel.subplots()
        sheet.imshow(tiles, cmap="Greys", vmin=clean.min(), vmax=clean.max())
        # The labels lie inside the axes: beside a picture of fixed shape, the layout cuts them off.
        sheet.set_xlim(-0.2 * across, 1.2 * across)
        sheet.set_axis_off()
        for place, (label, error) in enumerate(zip(strips, typical, strict=True)):
            middle = (place + 0.5) * down / len(strips) - 1
            sheet.text(-0.03 * across, middle, label, ha="right", va="center", size=13)
            sheet.text(
                1.01 * across, middle, f"error {error:#.3g}" * (place > 0), va="center", size=13
            )

    pixels = [
        (
            {"image": label, "row": np.arange(1, len(rows) + 1)}
            | {f"pixel{place + 1}": values for place, values in enumerate(rows.T)}
        )
        for label, (rows, _) in strips.items()
    ]
    best = ranks[int(np.argmin(errors[ranks]))]
    return Drawing(
        {"image": list(strips), "error": typical},
        draw,
        "The error is the root mean square difference from the original pixels, over all rows."
        + " Noise spreads evenly over every direction, and the pictures over a few, so dropping "
        "the rest removes more noise than picture." * bool(noise),
        f"Of these ranks, k = {best} comes closest to the originals." if noise else "",
        size=(9.5, 0.7 + float(np.clip(6.7 * down / across, 0.3 * len(strips), 12))),
        extra_tables={"pixels": stacked(pixels)},
    )


def _checked_width(d: int, width: int | None) -> int:
    if width is None and math.isqrt(d) ** 2 != d:
        raise InputError(f"{d} variables do not make a square picture. Give its width in pixels.")
    if width is not None and d % width:
        raise InputError(f"{d} variables do not fill rows of {width} pixels.", ("width",))
    return width or math.isqrt(d)


def _side_by_side(rows: Array, width: int) -> Array:
    """The pictures in a strip, with an empty pixel after and under each."""
    pictures = rows.reshape(len(rows), -1, width)
    return np.hstack(list(np.pad(pictures, ((0, 0), (0, 1), (0, 1)), constant_values=np.nan)))
