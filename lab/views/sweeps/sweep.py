from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field

from lab.core.errors import unknown
from lab.core.options import Count
from lab.engine.study import Study
from lab.engine.sweep_table import sweep_table
from lab.report.style import grid_shape, shorten
from lab.views.convergence.curves import check_component, why_uncounted
from lab.views.registry import Drawing, view
from lab.views.sweeps.landmarks import boundaries, is_step_size
from lab.views.sweeps.measures import MEASURES, Measure, MeasureName
from lab.views.sweeps.sweep_lines import Lines, log_slope
from lab.views.sweeps.sweep_maps import HeatMap, draw_maps

if TYPE_CHECKING:
    import pandas as pd

type Rows = Mapping[str, "pd.DataFrame"]  # each solver's rows of the sweep's table

SECONDS = "Each run was timed alone on this computer, so the times change from one try to the next."
UNSTABLE_BUT_RIGHT = (
    "Some runs find the direction where theory says that they are unstable. Theory speaks of the "
    "whole of w near the minimum, and its length can swing while its direction settles."
)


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
    measure: MeasureName | None = None,
    against: Annotated[list[str], Field(min_length=1, max_length=2)] | str | None = None,
    component: Count = 1,
    log_y: bool | None = None,
) -> Drawing:
    """`against` picks one or two swept keys, and pools the rest; or it is `gap`."""
    assert measure is not None
    check_component(study, component)
    keys, grouping = _keys(study, against)
    same = grouping == list(study.swept)
    table = study.sweep if same else sweep_table(study.summary, grouping)
    extra_tables = {} if same else {"pooled": table[table["component"] == component]}
    if measure == "seconds":  # no table is saved from this: times differ from one run to the next
        table = sweep_table(study.summary.assign(seconds=study.run_seconds), grouping)

    counted, uncounted = _solvers(study, MEASURES[measure])
    table = table[table["component"] == component]
    rows = {label: own for label in counted if len(own := table[table["solver"] == label])}
    notes = [f"{shorten(label)} ({measure} not counted)" for label in uncounted]
    if len(keys) == 2 and rows:
        drawing = _maps(rows, keys, MEASURES[measure], notes)
    else:
        lines = Lines(rows, keys[0] if keys else "solver", MEASURES[measure], study.palette, log_y)
        drawing = _lines(rows, lines, notes)

    pooled = [key for key in study.swept if key not in grouping]
    findings = [f"Pooled over {', '.join(pooled)}."] if pooled else []
    findings += [why_uncounted(uncounted, measure), drawing.finding]
    if ((table["predicted_rate"] > 1 + 1e-9) & (table["share_agree"] > 0.5)).any():
        findings.append(UNSTABLE_BUT_RIGHT)
    return replace(
        drawing,
        reading=SECONDS if measure == "seconds" else "",
        finding=" ".join(filter(None, findings)),
        extra_tables={**extra_tables, **drawing.extra_tables},
    )


def _keys(study: Study, against: list[str] | str | None) -> tuple[list[str], list[str]]:
    """The keys on the axes, and those that tell one mark's runs from another's."""
    keys = [against] if isinstance(against, str) else against or list(study.swept[:2])
    if keys == ["gap"]:
        return keys, study.data_keys
    for key in keys:
        if key not in study.swept:
            raise unknown("swept key", key, [*study.swept, "gap"], ("against",))
    return list(dict.fromkeys(keys)), list(dict.fromkeys(keys))


def _solvers(study: Study, measure: Measure) -> tuple[list[str], list[str]]:
    """The solvers that have this measure, and those whose work of this kind was not counted."""
    ran = study.summary[study.summary["status"] != "skipped"]
    labels = [
        label
        for label in ran["solver"].unique()
        if measure.of_direct_solvers or study.solvers[label].solver.kind != "direct"
    ]
    if measure.name not in ("products", "evaluations"):
        return labels, []
    known = ran[ran["status"] != "error"].groupby("solver")[measure.name].count()
    uncounted = [label for label in labels if known.get(label) == 0]
    return [label for label in labels if label not in uncounted], uncounted


def _maps(rows: Rows, keys: list[str], measure: Measure, notes: list[str]) -> Drawing:
    maps = {label: HeatMap(table, keys, measure) for label, table in rows.items()}
    across, down = grid_shape(len(maps) + len(notes))
    return Drawing(
        None,
        lambda panel: draw_maps(panel, maps, measure, notes),
        "",
        size=(4.6 * across + 1.8, 3.9 * down + 0.9),
        marks=[sentence for each in maps.values() for sentence in each.marks],
        matrices={label: each.as_text() for label, each in maps.items() if each.is_roomy},
    )


def _lines(rows: Rows, lines: Lines, notes: list[str]) -> Drawing:
    drawing = Drawing(
        None, lambda panel: lines.draw(panel.subplots(), notes), "", marks=lines.marks
    )
    if lines.key == "gap" and (lines.log_y or not len(lines.medians)):  # or else every run failed
        return _with_slopes(drawing, rows, lines.measure)
    if is_step_size(lines.key) and lines.is_numeric:
        return _with_boundaries(drawing, lines)
    return drawing


def _with_slopes(drawing: Drawing, rows: Rows, measure: Measure) -> Drawing:
    def slope(own: pd.DataFrame, values: np.ndarray) -> float:
        return log_slope(own["gap"].to_numpy(), measure.on_log_scale(values))

    slopes = {"slope": [slope(own, measure.read(own)) for own in rows.values()]}
    if measure.prediction:
        slopes["predicted_slope"] = [slope(own, measure.predicted(own)) for own in rows.values()]
    meaning = "A slope of −1 means growth as 1/gap, and one of −0.5 as 1/√gap."
    return replace(
        drawing,
        marks=[*drawing.marks, meaning] if np.isfinite(slopes["slope"]).any() else drawing.marks,
        extra_tables={} if measure.name == "seconds" else {"slopes": {"solver": [*rows], **slopes}},
    )


def _with_boundaries(drawing: Drawing, lines: Lines) -> Drawing:
    """Each solver's boundary is left empty if the sweep does not cross one."""
    limits = {
        each.label: next(iter(boundaries(each.table, lines.key)), np.nan) for each in lines.series
    }
    findings = [
        f"Theory says that {label} is unstable beyond {lines.key} = {limit:.4g}."
        for label, limit in limits.items()
        if np.isfinite(limit)
    ]
    table = {"solver": list(limits), "boundary": list(limits.values())}
    return replace(drawing, finding=" ".join(findings), extra_tables={"boundaries": table})
