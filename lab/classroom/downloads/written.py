"""Reads the written answers back from questions.txt, a notebook, or a script made from one."""

import re
from collections.abc import Sequence

from lab.classroom.assignment import Question

FILE = "questions.txt"
PLACEHOLDER = "*Double-click here, and write your answer.*"
LAST_HEADING = "## Hand in"
MAX_LENGTH = 200_000


def blank_form(questions: Sequence[Question]) -> str:
    return "".join(f"{number}. {each.text}\n\n\n" for number, each in enumerate(questions, 1))


def heading(number: int, question: Question) -> str:
    return f"Question {number}" + (f" ({question.points:g} points)" if question.points else "")


def read_written(text: str, questions: Sequence[Question], *, in_code: bool) -> list[str]:
    """An answer for each question: all that stands between it and the next one."""
    if in_code:
        first = re.search(r'^(# |r?""")?#+ Question \d', text, flags=re.MULTILINE)
        text = text[first.start() :] if first else ""
        text = _uncommented(text) if first and first[1] else text
        text = text.partition(LAST_HEADING)[0]
    text = text[:MAX_LENGTH].replace(PLACEHOLDER, "")

    # Text above the first question that is found counts as an answer to question 1.
    answers, current, position = [""] * len(questions), 0, 0
    for place, question in enumerate(questions):
        if found := _find(text, position, place + 1, question):
            answers[current] += text[position : found.start()]
            current, position = place, found.end()
    answers[current] += text[position:]
    return [answer.strip() for answer in answers]


def _find(text: str, position: int, number: int, question: Question) -> re.Match[str] | None:
    """The question with its wording or, if the student has cut that, its number alone."""
    label = (
        rf"^[ \t]*(?:#+ *)?(?:Q(?:uestion)? ?{number}\b(?: \([^)\n]*\))?[.:)]?|{number}[.)](?!\d))"
    )
    wording = r"\s+".join(map(re.escape, question.text.split()))
    patterns = (rf"{label}\s*{wording}", label)
    matches = (re.compile(each, re.MULTILINE).search(text, position) for each in patterns)
    return next(filter(None, matches), None)


def _uncommented(script: str) -> str:
    """Jupyter exports a text cell as comments, and Colab as a string."""
    return re.sub(r'^# In\[.*|^#(?: |$)|^r?"""|"""$', "", script, flags=re.MULTILINE)
