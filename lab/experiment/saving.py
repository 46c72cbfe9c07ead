"""Stage 4, save: an outcome's tables, figures, report.html and run.json."""

import json
import platform
from dataclasses import replace
from typing import Any

import numpy as np

from lab.core.printing import printable
from lab.core.version import VERSION
from lab.experiment.contenders import Contender
from lab.experiment.outcome import MAX_DATA_CELLS, Outcome
from lab.experiment.plan import Plan
from lab.experiment.report import report_page
from lab.experiment.sweep import as_text
from lab.report.folder import Destination, writing
from lab.report.manifest import read_manifest
from lab.report.terminal import say
from lab.views.saving import save_exhibits


def save(outcome: Outcome, destination: Destination, file_format: str | None) -> None:
    """Partial results never replace earlier ones."""
    if outcome.partial and read_manifest(destination.check()).checksums:
        destination = replace(destination, folder=destination.check() / "partial", is_default=False)
    plans = outcome.plans
    resolved = (
        _resolved(plans[""])
        if "" in plans
        else {"cases": {c: _resolved(p) for c, p in plans.items()}}
    )
    record: dict[str, Any] = {
        "experiment": json.loads(json.dumps(resolved, default=_as_json)),
        "versions": _versions(),
        "partial": outcome.partial,
    }
    record |= {"basis": outcome.basis, "verdict": outcome.verdict}
    inputs = [
        plan.case.folder / plan.experiment.data.file
        for plan in plans.values()
        if plan.experiment.data.file
    ]
    with writing(destination, inputs=inputs) as draft:
        draft.record = record
        tables = {name: outcome.table(name) for name in outcome.own_tables}
        figures = save_exhibits(outcome.exhibits, draft.path, file_format, tables)
        page = report_page(outcome, figures, [f"{table}.csv" for table in tables])
        (draft.path / "report.html").write_text(page, encoding="utf-8")
    outcome.folder = draft.folder
    for note in draft.notes:  # said here, so that a caller from Python is told too
        say(printable(note))


def _resolved(plan: Plan) -> dict[str, Any]:
    """The experiment with every default spelt out."""
    experiment, problem = plan.experiment, plan.problems.first
    content = experiment.model_dump(
        exclude={"cases": True, "solvers": True, "data": {"points"}}, exclude_none=True
    )
    if experiment.data.points is not None and problem.n * problem.d <= MAX_DATA_CELLS:
        content["data"]["points"] = problem.X.astype(float)
    if experiment.repeats.vary == "both":
        content["repeats"] = experiment.repeats.count
    content["sweep"] = plan.sweep.axes
    content["solvers"] = [_resolved_solver(plan, contender) for contender in plan.contenders]
    return content


def _resolved_solver(plan: Plan, contender: Contender) -> dict[str, Any]:
    settings = plan.first_settings(contender)
    limits = {"tol": settings.tol, "max_steps": settings.max_steps}
    options = {**settings.options, **({} if settings.solver.kind == "direct" else limits)}
    options |= {
        name: contender.options[name] for name in contender.options if name in contender.part_time
    }
    if contender.objective_files:
        options["objective"] = contender.options.get("objective")  # its name, and not its code
    entry = {"name": contender.name, "label": contender.label}
    entry |= {name: v for name, v in options.items() if name not in contender.swept.values()}
    if contender.expect and contender.expect is not plan.experiment.expect:
        entry["expect"] = contender.expect.model_dump(exclude_none=True)
    return entry


def _as_json(value: Any) -> Any:
    """What stands in run.json for an array, a function or an estimator."""
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else as_text(value)


def _versions() -> dict[str, str]:
    return {"pca-lab": VERSION, "python": platform.python_version(), "numpy": np.__version__}
