"""An outcome in brief, for the terminal, the page and a notebook alike."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from lab.core.arrays import Array
from lab.engine.study import Study
from lab.engine.sweep_table import sweep_table
from lab.report.cells import cell_text

MAX_SWEEP_ROWS = 24


def verdict_line(summary: pd.DataFrame) -> str:
    runs = summary[["run", "solver", "status"]].drop_duplicates("run")
    skipped = runs["status"] == "skipped"
    failed = runs["run"].isin(summary["run"][summary["verdict"] != "agrees"]) & ~skipped
    ran = int((~skipped).sum())
    noun = "solver" if runs["solver"].is_unique else "run"

    def names(chosen: pd.Series) -> str:
        return ", ".join(runs["solver"][chosen].unique())

    if not ran:
        line = "No solver applies to this data."
    elif failed.any() and ran == 1:
        line = f"{names(failed)} does not agree with the SVD."
    elif failed.any():
        good = ran - failed.sum()
        count = f"{good:,} of {ran:,} {noun}s {'agrees' if good == 1 else 'agree'}"
        line = f"{count} with the SVD. Not agreeing: {names(failed)}."
    else:
        who = f"All {ran:,} {noun}s agree" if ran > 1 else f"{names(~skipped)} agrees"
        worst = summary["angle_error_rad"].max()
        line = f"{who} with the SVD, to {worst:.1e} rad." if worst else f"{who} with the reference."
    if not summary["unique"].all():
        line += " Where eigenvalues tie, the direction is not unique."
    return line + (f" Skipped: {names(skipped)}." if skipped.any() else "")


def overview(studies: Mapping[str, Study]) -> dict[str, pd.DataFrame]:
    """A table for each case. Sweeps beside single runs are pooled, so that all share columns."""
    sweeps = [study.is_sweep for study in studies.values()]
    return {
        case: _sweep_overview(study, pooled=not all(sweeps))
        if any(sweeps)
        else _run_overview(study)
        for case, study in studies.items()
    }


def theory_overview(study: Study) -> pd.DataFrame | None:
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
    return pd.DataFrame(table)[rows]


def troubles(studies: Mapping[str, Study]) -> list[str]:
    """The reasons of the runs that went wrong: one example for each solver and status."""
    lines = []
    for case, study in studies.items():
        wrong = study.summary[["solver", "status"]][study.summary["verdict"] != "agrees"]
        for _, alike in wrong.groupby(["solver", "status"], sort=False):
            example = study.summary.loc[alike.index[0]]
            who = [case, example["solver"], f"PC{example['component']}" if study.k > 1 else ""]
            who += [f"{key} = {cell_text(example[key])}" for key in study.swept]
            more = f" (and {len(alike) - 1:,} more)" if len(alike) > 1 else ""
            lines.append(f"{', '.join(filter(None, who))}{more}: {example['reason']}")
    return lines


def _run_overview(study: Study) -> pd.DataFrame:
    summary = study.summary
    return pd.DataFrame(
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


def _sweep_overview(study: Study, pooled: bool) -> pd.DataFrame:
    keys = study.swept if len(study.sweep) <= MAX_SWEEP_ROWS and not pooled else []
    sweep = study.sweep if keys else sweep_table(study.summary, [])
    names = ["solver", *(["component"] if study.k > 1 else []), *keys, "runs"]
    table = {name: sweep[name] for name in names}
    table["agree"] = _formatted(sweep["share_agree"], ".0%")
    table["median steps"] = _formatted(sweep["steps_median"], ",.0f")
    if keys or not study.swept:  # pooled over different settings, theory would say nothing
        bound = np.where(sweep["rate_is_bound"], "≤ ", "").astype(object)
        table["predicted"] = _formatted(sweep["predicted_steps"], ",.0f", bound)
    table["median error (rad)"] = _formatted(sweep["angle_error_rad_median"], ".1e")
    return pd.DataFrame(table)


def _direction_text(vector: Array) -> str:
    if np.isnan(vector).any():
        return ""
    shown = vector if len(vector) <= 2 else vector[:2]
    entries = ", ".join(f"{round(entry, 4) + 0.0:.4f}" for entry in shown)
    return f"({entries}{', …' if len(vector) > 2 else ''})"


def _formatted(values: pd.Series, style: str, prefix: Array | str = "") -> Array:
    texts = np.array([format(value, style) for value in values], dtype=object)
    return np.where(np.isnan(values), "", prefix + texts)
