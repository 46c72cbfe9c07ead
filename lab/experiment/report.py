"""What an outcome's report says, section by section."""

from collections.abc import Iterator
from pathlib import Path

from lab.core.arrays import as_columns
from lab.core.version import VERSION
from lab.experiment.headline import theory_overview
from lab.experiment.outcome import Outcome
from lab.experiment.plan import Plan
from lab.report.page import Section, render_page
from lab.views.exhibit import by_case


def report_page(outcome: Outcome, name: str, figures: list[Section], files: list[str]) -> str:
    agreed = not outcome.troubles
    return render_page(
        outcome.experiment.title or name,
        outcome.verdict,
        list(_sections(outcome, figures, files)),
        tone="bad" if not outcome.ok else "good" if outcome.findings or agreed else "plain",
        footer=f"Made by pca-lab {VERSION}. run.json holds every setting of this run.",
    )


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
