"""One student's result as a page, as text for the terminal, and as Gradescope's results.json."""

import html
import re
import textwrap
from collections.abc import Iterator
from typing import Any

from markupsafe import Markup

from lab.classroom.assignment import Assignment
from lab.classroom.marking.findings import Checked
from lab.classroom.marking.race import race_section, rate_in_words
from lab.core.arrays import Columns, as_columns
from lab.report.page import Section, Tone, render_page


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


def paragraphs(checked: Checked) -> Iterator[str]:
    for mark in checked.marks:
        if mark.findings or mark.note:
            yield f"{mark.name}\n{textwrap.indent(mark.text, '  ')}"
    yield from checked.notes
    if checked.errors is not None:
        yield rate_in_words(checked.errors)


def feedback_page(checked: Checked, assignment: Assignment, in_notebook: bool = False) -> str:
    notes = [f"{mark.name}: {mark.note}" for mark in checked.marks if mark.note]
    remarks = [_with_code(note) for note in (*notes, *checked.notes)]
    sections = [Section("Marks", table=marks_table(checked), bullets=remarks)]
    sections += [
        Section(
            f"{mark.name}: {finding.tag.replace('_', ' ')}",
            [_with_code(finding.what)],
            code=finding.example,
            bullets=[_with_code(f"Hint: {finding.hint}")] if finding.hint else [],
        )
        for mark in checked.marks
        for finding in mark.findings
    ]
    if checked.errors is not None:
        sections.append(race_section(assignment, checked.errors))
    title = f"{assignment.title}: {checked.student}"
    tone: Tone = "good" if checked.perfect else "bad"
    return render_page(title, verdict(checked), sections, tone=tone, in_notebook=in_notebook)


def _with_code(sentence: str) -> Markup:
    """Sets `code` as code. It is not Markdown, since it can quote a student's `a * b * c`."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(sentence)))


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
