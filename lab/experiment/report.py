"""What an outcome's report says. The saved page and a notebook's cell both come from here."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lab.core.version import VERSION
from lab.experiment.headline import theory_overview
from lab.report.markdown import render_markdown
from lab.report.page import Section, Tone, render_page
from lab.report.tables import by_case
from lab.solvers.registry import list_solvers

if TYPE_CHECKING:
    from lab.experiment.outcome import Outcome
    from lab.experiment.plan import Plan

MAX_VALUE_LENGTH = 200  # characters: a changed value can be a whole table
THEORY = (
    "The rate is the factor by which the angle error shrinks each step, near the answer. At order "
    "1 that factor is steady; at order 2 each step squares the error, and at order 3 cubes it. "
    "Products are those of S with a vector. A cell is empty where theory has no formula, or where "
    "there was nothing to measure."
)


def report_page(outcome: Outcome, figures: Sequence[Section], files: Sequence[str]) -> str:
    return render_page(
        outcome.experiment.title or outcome.name,
        "" if _teaches(outcome) else outcome.verdict,
        list(_sections(outcome, figures, files)),
        tone=_tone(outcome),
        footer=f"Made by pca-lab {VERSION}. run.json holds every setting of this run.",
    )


def report_in_a_cell(outcome: Outcome) -> str:
    figures = [exhibit.rendered_section() for exhibit in outcome.exhibits]
    return render_page(
        outcome.experiment.title,
        "" if _teaches(outcome) else outcome.verdict,
        list(_sections(outcome, figures, files=[])),
        tone=_tone(outcome),
        in_notebook=True,
    )


def _teaches(outcome: Outcome) -> bool:
    """Whether the page should lead with its idea, because the verdict would be no news."""
    experiment = outcome.experiment
    if outcome.partial or not outcome.ok:
        return False
    if experiment.about and experiment.expect.checks:  # a lesson, whose own claims hold
        return True
    solvers = [each.solver for study in outcome.studies.values() for each in study.solvers.values()]
    routine = all(solver.kind == "direct" and solver.name in list_solvers() for solver in solvers)
    return bool(experiment.show) and routine and not outcome.troubles


def _tone(outcome: Outcome) -> Tone:
    if not outcome.ok:
        return "bad"
    return "good" if outcome.findings or not outcome.troubles else "plain"


def _sections(
    outcome: Outcome, figures: Sequence[Section], files: Sequence[str]
) -> Iterator[Section]:
    """A lesson ends with its questions. How it was computed and checked is folded away below."""
    experiment = outcome.experiment
    if outcome.changes:
        yield _changes(outcome)
    if not outcome.ok:
        yield _expectations(outcome)
    if experiment.about:
        yield Section("What to look for", [render_markdown(experiment.about)])

    runs = list(_runs(outcome, files))
    if _teaches(outcome):
        yield from [*figures, *_questions(outcome), *runs]
    elif experiment.show:  # figures that the author chose are the point of the page
        yield from [*figures, *runs, *_questions(outcome)]
    else:
        yield from [runs[0], *figures, *runs[1:], *_questions(outcome)]

    if outcome.findings and outcome.ok:
        yield _expectations(outcome)
    sizes = dict.fromkeys(_data_line(plan) for plan in outcome.plans.values())
    yield Section("Data", list(sizes), bullets=outcome.notes)


def _changes(outcome: Outcome) -> Section:
    experiment = outcome.experiment
    sentences = ["These keys were set for this run, with --set or with changes in Python."]
    if experiment.about or experiment.questions:
        sentences.append("The introduction and the questions describe the experiment before that.")
    if not outcome.ok:
        sentences.append("The expectations were written for the experiment without these changes.")
    lines = [f"{key}={_as_typed(value)}" for key, value in outcome.changes.items()]
    return Section("What was changed", [" ".join(sentences)], code="\n".join(lines))


def _as_typed(value: Any) -> str:
    """A value as `--set` would take it."""
    if isinstance(value, Mapping):
        text = "{" + ", ".join(f"{key}: {_as_typed(each)}" for key, each in value.items()) + "}"
    elif isinstance(value, list | tuple):
        text = "[" + ", ".join(map(_as_typed, value[:MAX_VALUE_LENGTH])) + "]"
    elif value is None or isinstance(value, bool):
        text = json.dumps(value)
    else:
        text = getattr(value, "__name__", str(value))
    return text if len(text) <= MAX_VALUE_LENGTH else text[:MAX_VALUE_LENGTH] + "…"


def _runs(outcome: Outcome, files: Sequence[str]) -> Iterator[Section]:
    folded = _teaches(outcome)
    yield Section(
        "Solvers",
        [outcome.verdict, outcome.basis] if folded else [outcome.basis],
        table=outcome.overview,
        bullets=outcome.troubles,
        files=files,
        folded=folded,
    )
    theory = by_case({case: theory_overview(study) for case, study in outcome.studies.items()})
    if len(theory):
        has_bound = theory["predicted rate"].str.startswith("≤").any()
        reading = THEORY + (" A prediction with ≤ is a bound." if has_bound else "")
        yield Section("Theory beside measurement", [reading], table=theory, folded=folded)


def _questions(outcome: Outcome) -> Iterator[Section]:
    questions = [
        (render_markdown(question.text), render_markdown(question.answer))
        for question in outcome.experiment.questions
    ]
    if questions:
        yield Section("Questions", questions=questions)


def _expectations(outcome: Outcome) -> Section:
    findings = sorted(outcome.findings, key=lambda finding: finding.holds)  # failures first
    table = {
        "expected": [finding.claim for finding in findings],
        "holds": [finding.holds for finding in findings],
        "seen": [finding.seen for finding in findings],
    }
    return Section("Expectations", table=table, folded=outcome.ok)


def _data_line(plan: Plan) -> str:
    data, problem = plan.experiment.data, plan.problems.first
    source = data.name or (Path(data.file).name if data.file else "The points given")
    first = "" if plan.problems.is_one_data_set else " in the first trial"
    credit = plan.problems.table.credit
    return f"{source}: {problem.n:,} rows of {problem.d:,} variables{first}. {credit}"
