"""One student's result as a page, as text for the terminal, and as Gradescope's results.json."""

import textwrap
from collections.abc import Iterator
from typing import Any

from lab.classroom.assignment import Assignment
from lab.classroom.marking.findings import Checked
from lab.classroom.marking.page import with_code
from lab.classroom.marking.race import race
from lab.core.arrays import Columns, as_columns
from lab.report.page import Section, Tone, render_page
from lab.views.exhibit import Exhibit
from lab.views.registry import Drawing


def verdict(checked: Checked) -> str:
    faulty = [mark.name for mark in checked.marks if mark.findings]
    advice = f"Look again at {', '.join(faulty)}." if faulty else "Everything is right."
    return f"{checked.score:g} of {checked.points:g} points. {advice}"


def marks_table(checked: Checked) -> Columns:
    return as_columns(
        {
            "task": [mark.name for mark in checked.marks],
            "score": [mark.score for mark in checked.marks],
            "out of": [mark.points for mark in checked.marks],
            "mistakes": [", ".join(mark.tags) for mark in checked.marks],
        }
    )


def paragraphs(checked: Checked, assignment: Assignment) -> Iterator[str]:
    for mark in checked.marks:
        if mark.findings or mark.note:
            yield f"{mark.name}\n{textwrap.indent(mark.text, '  ')}"
    yield from checked.notes
    if checked.errors is not None:
        yield race(assignment, checked.errors).finding


def feedback_page(checked: Checked, assignment: Assignment, in_notebook: bool = False) -> str:
    notes = [f"{mark.name}: {mark.note}" for mark in checked.marks if mark.note]
    sections = [Section("Marks", table=marks_table(checked), bullets=[*notes, *checked.notes])]
    sections += [
        Section(
            f"{mark.name}: {finding.tag.replace('_', ' ')}",
            [finding.what],
            code=finding.example,
            bullets=[f"Hint: {finding.hint}"] if finding.hint else [],
        )
        for mark in checked.marks
        for finding in mark.findings
    ]
    if checked.errors is not None:
        sections.append(_race_section(race(assignment, checked.errors)))
    title = f"{assignment.title}: {checked.student}"
    tone: Tone = "good" if checked.perfect else "bad"
    return render_page(
        title, verdict(checked), with_code(sections), tone=tone, in_notebook=in_notebook
    )


def _race_section(drawing: Drawing) -> Section:
    from lab.report.canvas import encode

    exhibit = Exhibit("convergence", "Your solver beside the others", {"": drawing})
    figure = exhibit.figure()
    # Every student's figure has the same margins, and measuring them would double its cost.
    figure.set_layout_engine(None)
    figure.subplots_adjust(left=0.1, right=0.62, bottom=0.14, top=0.88)
    return exhibit.section(encode(figure, "png"), [])


def gradescope(checked: Checked) -> dict[str, Any]:
    tests = [
        {
            "name": mark.name,
            "score": mark.score,
            "max_score": mark.points,
            "status": "failed" if mark.findings else "passed",
            "output": mark.text,
            "output_format": "text",
            "tags": mark.tags,
            # Shown at once, a mark against the key would let a student find the answer by trial.
            "visibility": "after_published" if mark.from_key else "visible",
        }
        for mark in checked.marks
    ]
    notes = "\n".join(checked.notes)
    return {"score": checked.score, "output": notes, "output_format": "text", "tests": tests}
