"""Writes an outcome's folder: tables, figures, report.html and run.json."""

import platform
from pathlib import Path
from typing import Any

import numpy as np

from lab.core.version import VERSION
from lab.experiment.outcome import MAX_DATA_CELLS, Outcome
from lab.experiment.plan import Plan
from lab.experiment.report import report_page
from lab.report.folder import last_results, replacing_results
from lab.views.exhibit import save_exhibits


def save(outcome: Outcome, folder: Path, name: str, file_format: str | None) -> Path:
    """Returns the folder used: partial results never replace earlier ones."""
    if outcome.partial and last_results(folder):
        folder = folder / "partial"
    plans = outcome.plans
    resolved = (
        _resolved(plans[""])
        if "" in plans
        else {"cases": {c: _resolved(p) for c, p in plans.items()}}
    )
    record: dict[str, Any] = {
        "experiment": resolved,
        "versions": _versions(),
        "partial": outcome.partial,
    }
    record |= {"basis": outcome.basis, "verdict": outcome.verdict}
    inputs = [
        plan.folder / plan.experiment.data.file
        for plan in plans.values()
        if plan.experiment.data.file
    ]
    with replacing_results(folder, record, keep=inputs) as draft:
        tables = {name: outcome.columns(name) for name in outcome.own_tables}
        figures = save_exhibits(outcome.exhibits, draft, file_format, tables)
        page = report_page(outcome, name, figures, [f"{table}.csv" for table in tables])
        (draft / "report.html").write_text(page, encoding="utf-8")
    return folder


def _resolved(plan: Plan) -> dict[str, Any]:
    """The experiment with every default spelt out."""
    experiment = plan.experiment
    content = experiment.model_dump(
        exclude={"cases": True, "solvers": True, "data": {"points"}}, exclude_none=True
    )
    if experiment.data.points is not None and plan.problem.X.size <= MAX_DATA_CELLS:
        content["data"]["points"] = np.asarray(experiment.data.points, dtype=float).tolist()
    content["sweep"], content["solvers"] = plan.sweep.axes, []
    for entry, contender in zip(experiment.solvers, plan.contenders, strict=True):
        settings = contender.settings({})
        name = entry.name if isinstance(entry.name, str) else settings.solver.name
        limits = {"tol": settings.tol, "max_steps": settings.max_steps}
        options = {**settings.options, **({} if settings.solver.kind == "direct" else limits)}
        fixed = {
            key: value for key, value in options.items() if key not in contender.swept.values()
        }
        expect = {"expect": entry.expect.model_dump(exclude_none=True)} if entry.expect else {}
        content["solvers"].append({"name": name, "label": contender.label, **fixed, **expect})
    return content


def _versions() -> dict[str, str]:
    return {"pca-lab": VERSION, "python": platform.python_version(), "numpy": np.__version__}
