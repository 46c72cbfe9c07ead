"""The class report, the page of written answers, and the lecturer's part of a student's page."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import quote

from markupsafe import Markup, escape

from lab.classroom.downloads import written
from lab.classroom.downloads.course_page import RETURNED
from lab.classroom.downloads.entries import GRADEBOOK
from lab.classroom.downloads.points import ADJUSTMENT, POINTS, SCORE, Total
from lab.classroom.downloads.standing import MISTAKE_COUNTS, UNCREDITED, Standing
from lab.report.markdown import render_markdown
from lab.report.page import Section, render_page

REPORT, WRITTEN, FEEDBACK = "report.html", "written.html", "feedback"
_FORMULA = re.compile(r"(\$\$[^$]+\$\$|\$[^$\s](?:[^$\n]*[^$\s])?\$(?!\d))")
_BLOCK = re.compile(r"</?(p|div)\b[^>]*>")
_LECTURERS_PART = re.compile(r'(?<=</h1>)(<section id="lecturer">.*?</section>)?', re.DOTALL)


def class_page(standing: Standing) -> str:
    files = [GRADEBOOK, POINTS, *([WRITTEN] if standing.assignment.questions else []), RETURNED]
    sections = [Section("To look at", bullets=standing.remarks())] if standing.remarks() else []
    if len(counts := standing.mistake_counts()):
        sections.append(Section("Mistakes", table=counts, files=[MISTAKE_COUNTS]))
    if standing.marked:
        sections.append(Section("Tasks", table=standing.by_task()))
    sections.append(Section("Students", [_linked_table(standing.students)], files=files))
    if standing.nobodys:
        table = _linked_table(standing.nobodys)
        sections.append(Section("Credited to nobody", [table], files=[UNCREDITED]))
    return render_page(standing.assignment.title, standing.verdict(), sections)


def _linked_table(totals: Sequence[Total]) -> Markup:
    """Every row, however many, each with a link to its feedback."""

    def row(total: Total) -> Markup:
        entry = total.entry
        mistakes = ", ".join(entry.mistakes) if entry.has_work else "no work"
        cells = Markup('<tr><td>{}</td><td>{}</td><td class="number">{:g}</td><td>{}</td></tr>')
        return cells.format(_link(total), entry.name, total.score, mistakes)

    heading = '<tr><th>student</th><th>name</th><th class="number">score</th><th>mistakes</th></tr>'
    table = Markup("<table><thead>{}</thead><tbody>{}</tbody></table>")
    return table.format(Markup(heading), Markup("\n").join(map(row, totals)))


def _link(total: Total) -> Markup:
    return Markup('<a href="{}">{}</a>').format(quote(total.entry.page), total.entry.student)


def written_page(standing: Standing) -> str:
    everyone = [total for total in (*standing.students, *standing.nobodys) if total.entry.has_work]
    sections = []
    for number, question in enumerate(standing.assignment.questions, 1):
        text = [Markup("<em>{}</em>").format(render_markdown(question.text))]
        silent = []
        for total in everyone:
            if answer := "".join(total.entry.written[number - 1 : number]):
                text.append(_answer(total, answer, total.scores.get(f"question_{number}")))
            else:
                silent.append(_link(total))
        if silent:
            text.append(Markup("No answer was found from {}.").format(Markup(", ").join(silent)))
        sections.append(Section(written.heading(number, question), text))
    verdict = f"Type your points into {POINTS}, and check the work again."
    return render_page(f"{standing.assignment.title}: written answers", verdict, sections)


def _answer(total: Total, answer: str, points: float | None) -> Markup:
    given = "" if points is None else f": {points:g} points"
    block = Markup('<div style="border-top: 1px solid #ddd"><p><b>{} {}</b>{}</p>{}</div>')
    return block.format(_link(total), total.entry.name, given, _as_typed(answer))


def _as_typed(answer: str) -> Markup:
    """Only the formulas are set. As Markdown, `2*3*4` would read 234."""
    parts = _FORMULA.split(answer)
    parts[1::2] = (_BLOCK.sub("", render_markdown(each)).strip() for each in parts[1::2])
    parts[::2] = map(escape, parts[::2])
    return Markup('<p style="white-space: pre-wrap">{}</p>').format(Markup("".join(parts)))


def with_lecturers_part(page: str, total: Total) -> str:
    """The page with the final mark under its title, where that says more than the checker's."""
    lines = list(_lecturers_lines(total))
    part = Markup(
        '<section id="lecturer"><p class="verdict">Your mark: {:g} of {:g} points.</p>'
        "<ul>{}</ul><p>The rest of this page is the automatic check.</p></section>"
    ).format(
        total.score, total.max_score, Markup("").join(map(Markup("<li>{}</li>").format, lines))
    )
    return _LECTURERS_PART.sub(lambda _: part if lines else "", page, count=1)


def _lecturers_lines(total: Total) -> Iterable[str]:
    numbers = total.given.numbers
    if total.entry.is_rescaled:
        yield "The tasks' points were changed after this check. Your share of each is the same."
    for name, points in total.points.items():
        title = name if name in total.entry.points else name.replace("question_", "Question ")
        if name in numbers:
            yield f"{title}: {numbers[name]:g} of {points:g} points, from your lecturer."
        elif name not in total.entry.points:
            yield f"{title}: no points have been given, out of {points:g}."
    if numbers.get(ADJUSTMENT):
        yield f"Your lecturer's adjustment: {numbers[ADJUSTMENT]:+g} points."
    if SCORE in numbers:
        yield "Your lecturer has set the total."
    if total.given.comment:
        yield total.given.comment
