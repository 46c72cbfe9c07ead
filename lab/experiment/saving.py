"""Writes an outcome's folder: tables, figures, report.html and run.json."""

import platform
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from lab.core.arrays import as_columns
from lab.core.version import VERSION
from lab.experiment.headline import theory_overview
from lab.experiment.outcome import MAX_DATA_CELLS, Outcome
from lab.experiment.plan import Plan
from lab.report.folder import last_results, replacing_results
from lab.report.page import Section, render_page
from lab.views.exhibit import by_case, save_exhibits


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
        agreed = not outcome.troubles
        page = render_page(
            outcome.experiment.title or name,
            outcome.verdict,
            list(_sections(outcome, figures, [f"{table}.csv" for table in tables])),
            tone="bad" if not outcome.ok else "good" if outcome.findings or agreed else "plain",
            footer=f"Made by pca-lab {VERSION}. run.json holds every setting of this run.",
        )
        (draft / "report.html").write_text(page, encoding="utf-8")
    return folder


def _sections(outcome: Outcome, figures: list[Section], files: list[str]) -> Iterator[Section]:
    experiment, studies = outcome.experiment, outcome.studies
    if experiment.about:
        yield Section("What to look for", experiment.about.strip().split("\n\n"))
    solvers = Section(
        "Solvers", [outcome.basis], table=outcome.overview, bullets=outcome.troubles, files=files
    )
    # Figures that the author chose are the point of the page.
    yield from [*figures, solvers] if experiment.show else [solvers, *figures]
    if theory := by_case({case: theory_overview(study) for case, study in studies.items()}):
        reading = (
            "The rate is the factor by which the angle error shrinks each step, near the answer; "
            "≤ marks a bound. A cell is empty where theory has no formula, or where the run has "
            "no straight stretch to measure."
        )
        yield Section("Theory beside measurement", [reading], table=theory)
    if findings := outcome.findings:
        columns = {
            "expected": [finding.claim for finding in findings],
            "holds": [finding.holds for finding in findings],
            "seen": [finding.seen for finding in findings],
        }
        yield Section("Expectations", table=as_columns(columns))
    if experiment.questions:
        yield Section("Questions", bullets=experiment.questions)
    sizes = (_data_line(plan) for plan in outcome.plans.values())
    yield Section("Data", list(dict.fromkeys(sizes)), bullets=outcome.notes)


def _data_line(plan: Plan) -> str:
    data, problem = plan.experiment.data, plan.problem
    source = data.name or (Path(data.file).name if data.file else "Points given in the experiment")
    first = "" if plan.has_one_data_set else " in the first trial"
    return f"{source}: {problem.n:,} rows of {problem.d:,} variables{first}. {plan.table.credit}"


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
