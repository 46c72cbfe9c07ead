from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lab.core.arrays import Array
from lab.core.errors import InputError
from lab.core.options import Count, Positive
from lab.engine.study import Study
from lab.report.style import BLUE, PALE, log_axis, shorten
from lab.report.tables import from_rows
from lab.views.convergence.curves import curves
from lab.views.registry import Drawing, view

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import FigureBase


@view("The work to reach one finish line")
def race(study: Study, *, within_rad: Positive = 1e-5, component: Count = 1) -> Drawing:
    """Solvers ranked by the products that they take to get within an angle, and stay there."""
    runs = curves(study, component, first_trial=True)
    histories = {run.label: study.history(run.result["run"], component) for run in runs}
    counted = {
        label: history
        for label, history in histories.items()
        if len(history) and np.isfinite(history["products"].iloc[-1])
    }
    if not counted:
        raise InputError("The view race needs an iterative solver whose products are counted.")
    table = from_rows(_finish(label, history, within_rad) for label, history in counted.items())
    table = table.sort_values(["finished", "products"], ascending=[False, True], ignore_index=True)
    table.insert(0, "place", table.index + 1)

    def draw(panel: FigureBase) -> None:
        axes, finished = panel.subplots(), table["finished"]
        lengths = np.maximum(table["products"], 1)
        bars = axes.barh(table["place"], lengths, color=[BLUE if f else PALE for f in finished])
        texts = [
            f"{products:,.0f}" + ("" if done else f", unfinished at {error:.0e} rad")
            for products, done, error in zip(
                table["products"], finished, table["angle_error_rad"], strict=True
            )
        ]
        axes.bar_label(bars, texts, padding=4, in_layout=False)
        axes.set_yticks(table["place"], [shorten(label) for label in table["solver"]])
        reach = np.max(np.maximum(lengths, 3) ** np.where(finished, 1.15, 1.75))
        axes.set(xlim=(0.8, reach), ylim=(len(lengths) + 0.6, 0.4))
        log_axis(axes, "x")
        axes.set_xlabel(f"matrix-vector products to stay within {within_rad:g} rad (log scale)")
        axes.tick_params(axis="y", length=0)

    finding = "No solver finishes."
    if table["finished"][0]:
        finding = f"{table['solver'][0]} wins, with {table['products'][0]:,.0f} products."
    if others := [label for label in histories if label not in counted]:
        finding += f" Not ranked, having no products to count: {', '.join(others)}."
    return Drawing(
        table,
        draw,
        "A product of S with a vector costs about one pass over the data, so products compare "
        "methods whose steps differ in price. A grey bar stopped short of the line.",
        finding,
        size=(9.0, 1.6 + 0.36 * len(counted)),
    )


def settling_place(errors: Array, level: float) -> int:
    """Where the errors come under the level for good; their length if they never do."""
    return int(np.flatnonzero(~(errors <= level)).max(initial=-1)) + 1


def _finish(label: str, history: pd.DataFrame, within: float) -> dict[str, object]:
    place, last = settling_place(history["angle_error_rad"], within), len(history) - 1
    at = {
        name: history[name].iloc[min(place, last)]
        for name in ("products", "step", "angle_error_rad")
    }
    return {"solver": label, "finished": place <= last, **at}
