"""Mark one student's file, or a folder of submissions, and name each mistake."""

from __future__ import annotations

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from lab.report.terminal import (
    DONE,
    NOT_AS_EXPECTED,
    Parser,
    exit_status,
    print_table,
    progress_bar,
    say,
)

if TYPE_CHECKING:
    from lab.classroom.downloads.checking import Checked, Job


def main(argv: Sequence[str] | None = None) -> int:
    parser = Parser(prog="pca-lab check", description=__doc__)
    add = parser.add_argument
    add("submission", type=Path, help="a Python file, one student's folder, or a class's folder")
    add(
        "--assignment", metavar="FILE", help="by default the key's, the handout's or write_a_solver"
    )
    add("--key", type=Path, metavar="DIR", help="the key from `assign`, to mark answers.yaml")
    add("--student", metavar="ID", help="whose submission this is, in the key")
    add("--one", action="store_true", help="the folder is one student's, however it is laid out")
    add("--json", action="store_true", help="print Gradescope's results.json")
    add("--out", type=Path, metavar="DIR", help="for the pages; by default results/check-NAME")
    add("--seed", type=_whole, metavar="N", help="for the test inputs; by default the file itself")
    add("--jobs", type=_whole, metavar="N", help="students at once; by default one for each core")
    arguments = parser.parse_args(argv)
    return exit_status(lambda: _check(arguments))


def _whole(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number, 0 or more")
    return int(text)


def _check(arguments: argparse.Namespace) -> int:
    from lab.classroom.downloads.checking import plan

    path, out = arguments.submission, arguments.out
    jobs, whole_class = plan(
        path, arguments.assignment, arguments.key, arguments.student, arguments.seed, arguments.one
    )
    if out is None and not arguments.json:
        out = Path("results", f"check-{path.resolve().stem}")
    if whole_class:
        results = _check_class(jobs, out, arguments.jobs or -1, arguments.json)
    else:
        results = [_check_one(jobs[0], out, arguments.json)]
    return DONE if all(checked.perfect for checked in results) else NOT_AS_EXPECTED


def _check_one(job: Job, out: Path | None, as_json: bool) -> Checked:
    from lab.classroom.downloads import gradebook
    from lab.classroom.marking import feedback

    checked = gradebook.check_one(job, out)
    if as_json:
        print(json.dumps(feedback.gradescope(checked), indent=1))
        return checked
    for paragraph in feedback.paragraphs(checked, job.assignment):
        say(paragraph + "\n")
    print_table(feedback.marks_table(checked), job.assignment.title)
    say(f"\n{feedback.verdict(checked)}")
    if job.remark:
        say(f"{job.submission.label}: {job.remark}")
    say(f"Feedback: {Path(out or '', gradebook.FEEDBACK)}.html")
    return checked


def _check_class(jobs: list[Job], out: Path | None, workers: int, as_json: bool) -> list[Checked]:
    from lab.classroom.downloads import gradebook
    from lab.classroom.marking import feedback

    with progress_bar("Marking") as progress:
        results = gradebook.check_class(jobs, out, workers, progress)
    if as_json:
        students = [{"student": each.student} | feedback.gradescope(each) for each in results]
        print(json.dumps({"students": students, "remarks": gradebook.remarks(jobs)}, indent=1))
        return results
    say(f"{jobs[0].assignment.title}\n{gradebook.class_verdict(jobs, results)}\n")
    work = gradebook.marked(jobs, results)
    if not all(checked.perfect for checked in work):
        counts = gradebook.mistake_counts(work)
        print_table({column: counts[column] for column in ("mistake", "students", "meaning")})
        say()
    for remark in gradebook.remarks(jobs):
        say(remark)
    say(f"Gradebook and feedback pages: {Path(out or '', gradebook.REPORT)}")
    return results


if __name__ == "__main__":
    raise SystemExit(main())
