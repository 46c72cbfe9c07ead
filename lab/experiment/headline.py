"""An outcome in brief, for the terminal, the page and a notebook alike."""

from collections.abc import Mapping

import numpy as np

from lab.core.arrays import Array, Columns, as_columns, row_count
from lab.engine.study import Study
from lab.engine.sweep_table import sweep_table
from lab.report.cells import cell_text

MAX_SWEEP_ROWS = 24


def verdict_line(summary: Columns) -> str:
    runs, first = np.unique(summary["run"], return_index=True)
    skipped = summary["status"][first] == "skipped"
    failed = np.isin(runs, summary["run"][summary["verdict"] != "agrees"]) & ~skipped
    labels, ran = summary["solver"][first], int((~skipped).sum())
    noun = "solver" if len(set(labels)) == len(runs) else "run"

    def names(chosen: Array) -> str:
        return ", ".join(dict.fromkeys(labels[chosen]))

    if not ran:
        line = "No solver applies to this data."
    elif failed.any():
        good = ran - failed.sum()
        line = f"{good:,} of {ran:,} {noun}s agree with the SVD. Not agreeing: {names(failed)}."
    else:
        who = f"All {ran:,} {noun}s agree" if ran > 1 else f"{names(~skipped)} agrees"
        worst = np.nanmax(summary["angle_error_rad"])
        line = f"{who} with the SVD, to {worst:.1e} rad." if worst else f"{who} with the reference."
    if not summary["unique"].all():
        line += " Where eigenvalues tie, the direction is not unique."
    return line + (f" Skipped: {names(skipped)}." if skipped.any() else "")


def overview(studies: Mapping[str, Study]) -> dict[str, Columns]:
    """A table for each case. Sweeps beside single runs are pooled, so that all share columns."""
    sweeps = [study.is_sweep for study in studies.values()]
    return {
        case: _sweep_overview(study, pooled=not all(sweeps))
        if any(sweeps)
        else _run_overview(study)
        for case, study in studies.items()
    }


def theory_overview(study: Study) -> Columns | None:
    """Prediction beside measurement, for the runs that took steps."""
    summary = study.summary
    rows = summary["steps"] > 0
    if study.is_sweep or not rows.any():
        return None
    bound = np.where(summary["rate_is_bound"], "≤ ", "").astype(object)
    table = {
        "solver": summary["solver"],
        **({"component": summary["component"]} if study.k > 1 else {}),
        "predicted rate": _formatted(summary["predicted_rate"], ".5g", bound),
        "measured rate": _formatted(summary["measured_rate"], ".5g"),
        "order": _formatted(summary["measured_order"], ".0f"),
        "predicted steps": _formatted(summary["predicted_steps"], ",.0f", bound),
        "steps": summary["steps"],
        "products": _formatted(summary["products"], ",.0f"),
    }
    return {name: values[rows] for name, values in table.items()}


def troubles(studies: Mapping[str, Study]) -> list[str]:
    """The reasons of the runs that went wrong: one example for each solver and status."""
    lines = []
    for case, study in studies.items():
        summary = study.summary
        found: dict[tuple[str, str], list[int]] = {}
        for row in np.flatnonzero(summary["verdict"] != "agrees").tolist():
            found.setdefault((summary["solver"][row], summary["status"][row]), []).append(row)
        for (label, _), (row, *others) in found.items():
            who = [case, label, f"PC{summary['component'][row]}" if study.k > 1 else ""]
            who += [f"{key} = {cell_text(summary[key][row])}" for key in study.swept]
            more = f" (and {len(others):,} more)" if others else ""
            lines.append(f"{', '.join(filter(None, who))}{more}: {summary['reason'][row]}")
    return lines


def _run_overview(study: Study) -> Columns:
    summary = study.summary
    return as_columns(
        {
            "solver": summary["solver"],
            **({"component": summary["component"]} if study.k > 1 else {}),
            "status": summary["status"],
            "steps": summary["steps"],
            "direction": [_direction_text(vector) for vector in study.components],
            "angle error (rad)": _formatted(summary["angle_error_rad"], ".1e"),
            "verdict": summary["verdict"],
        }
    )


def _sweep_overview(study: Study, pooled: bool) -> Columns:
    keys = study.swept if row_count(study.sweep) <= MAX_SWEEP_ROWS and not pooled else []
    sweep = study.sweep if keys else sweep_table(study.summary, [])
    names = ["solver", *(["component"] if study.k > 1 else []), *keys, "runs"]
    table = {name: sweep[name] for name in names}
    table["agree"] = _formatted(sweep["share_agree"], ".0%")
    table["median steps"] = _formatted(sweep["steps_median"], ",.0f")
    if keys or not study.swept:  # pooled over different settings, theory would say nothing
        bound = np.where(sweep["rate_is_bound"], "≤ ", "").astype(object)
        table["predicted"] = _formatted(sweep["predicted_steps"], ",.0f", bound)
    return table | {"median error (rad)": _formatted(sweep["angle_error_rad_median"], ".1e")}


def _direction_text(vector: Array) -> str:
    if np.isnan(vector).any():
        return ""
    shown = vector if len(vector) <= 2 else vector[:2]
    entries = ", ".join(f"{round(entry, 4) + 0.0:.4f}" for entry in shown)
    return f"({entries}{', …' if len(vector) > 2 else ''})"


def _formatted(values: Array, style: str, prefix: Array | str = "") -> Array:
    texts = np.array([format(value, style) for value in values], dtype=object)
    return np.where(np.isnan(values), "", prefix + texts)
