"""How a class stands: its gradebook, its mistakes, and what the lecturer should look at."""

from collections import Counter
from dataclasses import dataclass
from statistics import mean, median
from typing import Any

import pandas as pd

from lab.classroom.assignment import Assignment
from lab.classroom.downloads.entries import ABSENT
from lab.classroom.downloads.points import ADJUSTMENT, POINTS, SCORE, Total, question_points
from lab.classroom.marking.marks import meaning
from lab.core.errors import listed

MISTAKE_COUNTS, UNCREDITED = "mistakes.csv", "uncredited.csv"
_FIRST, _LAST = ["student", "name", "score", "max_score"], ["mistakes", "submission", "remark"]


@dataclass(frozen=True)
class Standing:
    assignment: Assignment
    students: list[Total]  # in the roster's order
    nobodys: list[Total]  # work that is credited to no student
    has_key: bool

    @property
    def marked(self) -> list[Total]:
        """Without the absent, whose zeros say nothing about how the class did."""
        return [total for total in self.students if total.entry.has_work]

    @property
    def perfect(self) -> bool:
        return not any(total.entry.mistakes for total in (*self.students, *self.nobodys))

    def gradebook(self) -> pd.DataFrame:
        parts = list(self.students[0].points) if self.students else []
        if any(ADJUSTMENT in total.given.numbers for total in self.students):
            parts.append(ADJUSTMENT)
        rows = list(map(_row, self.students))
        return pd.DataFrame(rows, columns=[*_FIRST, *parts, *_LAST, "feedback"])

    def uncredited(self) -> pd.DataFrame:
        columns = ["submission", "score", "max_score", "mistakes", "remark", "feedback"]
        return pd.DataFrame(list(map(_row, self.nobodys)), columns=columns)

    def mistake_counts(self) -> pd.DataFrame:
        """How many students made each mistake, the commonest first."""
        mistakes = [total.entry.mistakes for total in self.marked]
        rows = []
        for tag, count in Counter(tag for each in mistakes for tag in each).most_common():
            tasks = dict.fromkeys(task for each in mistakes for task in each.get(tag, ()))
            rows.append((tag, count, " ".join(tasks), meaning(tag, self.assignment)))
        return pd.DataFrame(rows, columns=["mistake", "students", "tasks", "meaning"])

    def by_task(self) -> pd.DataFrame:
        rows = []
        for name, points in self.marked[0].points.items() if self.marked else ():
            if scores := [total.scores[name] for total in self.marked if name in total.scores]:
                rows.append((name, points, round(mean(scores), 1), scores.count(points)))
        return pd.DataFrame(rows, columns=["task", "out of", "mean score", "with full marks"])

    def verdict(self) -> str:
        work = self.marked
        sentences = [f"Marked: {len(work)}."]
        if work:
            full = sum(total.score >= total.max_score for total in work)
            middle = median(total.score for total in work)
            sentences += [
                f"With full marks: {full}.",
                f"Median: {middle:g} of {work[0].max_score:g} points.",
            ]
        if absent := len(self.students) - len(work):
            sentences.append(f"Students with no work credited: {absent}.")
        if self.nobodys:
            sentences.append(f"Submissions credited to nobody: {len(self.nobodys)}.")
        return " ".join(sentences)

    def remarks(self) -> list[str]:
        """What the lecturer should look at before giving out the marks."""
        lines = []
        if not self.has_key and any(total.entry.has_sheet for total in self.students):
            lines.append("Only the code was marked. To mark the answers too, give --key.")
        if unread := self.unread_answers():
            lines.append(
                f"Written answers that have no points yet: {unread}. Type them into {POINTS}."
            )
        lines += [
            f"{total.entry.submission} is credited to nobody. {total.entry.remark}".strip()
            for total in self.nobodys
        ]
        absent = []
        for total in self.students:
            who = f"{total.entry.student} {total.entry.name}".strip()
            if total.entry.remark == ABSENT:
                absent.append(total.entry.student)
            elif remark := _remark(total):
                lines.append(f"{who}: {remark}")
        return lines + ([f"Nothing was handed in by {listed(absent, 50)}."] if absent else [])

    def unread_answers(self) -> int:
        questions = question_points(self.assignment)
        return sum(
            f"question_{number}" in questions.keys() - total.scores.keys()
            for total in self.students
            for number, answer in enumerate(total.entry.written, 1)
            if answer and SCORE not in total.given.numbers
        )


def _row(total: Total) -> dict[str, Any]:
    entry = total.entry
    overridden = [name for name in total.given.numbers if name in (*entry.scores, SCORE)]
    override = f"From {POINTS}: {', '.join(overridden)}." if overridden else ""
    return {
        **total.scores,
        ADJUSTMENT: total.given.numbers.get(ADJUSTMENT),
        "student": entry.student,
        "name": entry.name,
        "score": float(total.score),
        "max_score": total.max_score,
        "mistakes": " ".join(entry.mistakes),
        "submission": entry.submission,
        "remark": f"{_remark(total)} {override}".strip(),
        "feedback": entry.page,
    }


def _remark(total: Total) -> str:
    entry = total.entry
    unmarked = [name for name in entry.points if name not in total.scores]
    advice = f"Check this work again, to mark {', '.join(unmarked)}." if unmarked else ""
    return f"{entry.remark} {advice if entry.has_work else ''}".strip()
