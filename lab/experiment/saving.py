"""Writes an outcome's folder: tables, figures, report.html and run.json."""

import platform
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from lab.core.version import VERSION
from lab.experiment.outcome import MAX_DATA_CELLS, Outcome
from lab.experiment.plan import Plan
from lab.experiment.report import report_page
from lab.report.folder import Destination, writing
from lab.report.manifest import read_manifest
from lab.report.terminal import say
from lab.views.exhibit import save_exhibits


def save(outcome: Outcome, destination: Destination, file_format: str | None) -> Path:
    """Returns the folder used: partial results never replace earlier ones."""
    if outcome.partial and read_manifest(destination.check()).checksums:
        destination = replace(destination, folder=destination.check() / "partial", is_default=False)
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
    with writing(destination, inputs=inputs) as draft:
        draft.record = record
        tables = {name: outcome.table(name) for name in outcome.own_tables}
        figures = save_exhibits(outcome.exhibits, draft.path, file_format, tables)
        page = report_page(outcome, figures, [f"{table}.csv" for table in tables])
        (draft.path / "report.html").write_text(page, encoding="utf-8")
    for note in draft.notes:
        say(note)
    return draft.folder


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
