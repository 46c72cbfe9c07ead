from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
from pydantic import Field

from lab.core.errors import unknown
from lab.core.options import Count
from lab.engine.study import Study
from lab.engine.sweep_table import sweep_table
from lab.report.tables import Tabular
from lab.views.convergence.curves import check_component
from lab.views.registry import Drawing, view
from lab.views.sweeps.sweep_lines import Measure, boundaries, draw_lines, log_slope
from lab.views.sweeps.sweep_maps import draw_maps, map_grid

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import FigureBase

MEASURES = {
    "steps": ("steps to converge", "predicted_steps"),
    "products": ("matrix-vector products to converge", None),
    "steps_to_agree": ("steps until the answer agrees", "predicted_steps_to_agree"),
    "angle_error_rad": ("final angle error (rad)", None),
    "measured_rate": ("rate", "predicted_rate"),
}


def _one_measure(studies: list[Study], *, measure: str | None, **_: object) -> dict[str, str]:
    """Left out, it is the steps taken, if every panel has them to show."""
    if measure:
        return {}
    if any("h" in each.swept or not (each.sweep["steps_median"] > 0).any() for each in studies):
        return {"measure": "angle_error_rad"}
    short_of_tol = any((s.sweep["share_agree"] > s.sweep["share_converged"]).any() for s in studies)
    return {"measure": "steps_to_agree" if short_of_tol else "steps"}


@view("Results across the sweep", in_common=_one_measure)
def sweep(
    study: Study,
    *,
    measure: Literal["steps", "products", "steps_to_agree", "angle_error_rad", "measured_rate"]
    | None = None,
    against: Annotated[list[str], Field(min_length=1, max_length=2)] | str | None = None,
    component: Count = 1,
) -> Drawing:
    """`against` picks one or two swept keys, and pools the rest; or it is `gap`."""
    check_component(study, component)
    keys = [against] if isinstance(against, str) else against or list(study.swept[:2])
    for key in keys:
        if key not in study.swept and keys != ["gap"]:
            raise unknown("swept key", key, [*study.swept, "gap"], ("against",))
    grouping = [key for key in study.swept if key.startswith("data.")] if keys == ["gap"] else keys
    same = list(grouping) == list(study.swept)
    table = study.sweep if same else sweep_table(study.summary, grouping)
    table = table[table["component"] == component]

    stepping = [
        label for label, settings in study.solvers.items() if settings.solver.kind != "direct"
    ]
    assert measure is not None
    wanted = list(study.solvers) if measure == "angle_error_rad" else stepping
    ran = set(study.summary["solver"][study.summary["status"] != "skipped"])
    uncounted = [
        label for label in wanted if measure == "products" and study.solvers[label].solver.plain
    ]
    rows = {
        label: table[table["solver"] == label] for label in wanted if label in ran - {*uncounted}
    }
    shown = Measure(measure, *MEASURES[measure])
    across, down = map_grid(len(rows))

    def draw(panel: FigureBase) -> None:
        if len(keys) == 2 and rows:
            draw_maps(panel, rows, keys, shown)
        else:
            draw_lines(panel.subplots(), rows, keys[0] if keys else "solver", shown, study.palette)

    if len(keys) == 2:
        reading = (
            "Each cell is the median of one setting's runs. A cross marks a setting where half "
            "of them or more failed, and a dot one where some did. Theory's value is in brackets, "
            "or drawn as thin contours. Beyond a red line, theory says that the method is unstable."
        )
    else:
        reading = (
            "Each mark is the median of one setting's runs, and the band holds their middle half. "
            "Thin lines are theory, and an upright line is its stability boundary. A cross along "
            "the top is a setting where half the runs or more failed; at a hollow mark, some did. "
            "A count of zero is drawn at 1."
        )
    pooled = [key for key in study.swept if key not in grouping]
    findings = [f"Pooled over {', '.join(pooled)}."] if pooled else []
    if uncounted:
        findings.append(f"Plain NumPy products cannot be counted: {', '.join(uncounted)}.")
    extra_tables = {} if same else {"pooled": table}
    if keys == ["gap"] and shown.is_logarithmic:
        extra_tables["slopes"] = _slopes(rows, shown)
        reading += " A slope of −1 means growth as 1/gap, and one of −0.5 as 1/√gap."
    elif len(keys) == 1 and keys[0].endswith("step_size") and table[keys[0]].dtype.kind in "fi":
        limits = extra_tables["boundaries"] = _stability(rows, keys[0])
        findings += [
            f"Theory says that {label} is unstable beyond {keys[0]} = {boundary:.4g}."
            for label, boundary in zip(*limits.values(), strict=True)
            if np.isfinite(boundary)
        ]
    return Drawing(
        None,
        draw,
        reading,
        " ".join(findings),
        size=(4.6 * across + 1.8, 3.9 * down + 0.9) if len(keys) == 2 else (9.0, 5.0),
        extra_tables=extra_tables,
    )


def _slopes(rows: Mapping[str, pd.DataFrame], measure: Measure) -> Tabular:
    table = {"slope": [log_slope(own["gap"], measure.read(own)) for own in rows.values()]}
    if name := measure.prediction:
        table["predicted_slope"] = [log_slope(own["gap"], own[name]) for own in rows.values()]
    return {"solver": list(rows), **table}


def _stability(rows: Mapping[str, pd.DataFrame], key: str) -> Tabular:
    """Each solver's boundary, left empty if the sweep does not cross one."""
    ordered = [own.sort_values(key) for own in rows.values()]
    found = [
        next(iter(boundaries(own[key].to_numpy(), own["predicted_rate"].to_numpy())), np.nan)
        for own in ordered
    ]
    return {"solver": list(rows), "boundary": found}
