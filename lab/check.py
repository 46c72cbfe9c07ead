"""Mark one student's work, or a whole class's, and name each mistake."""

from __future__ import annotations

import argparse
import json
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING

from lab.core.errors import InputError
from lab.report.terminal import (
    DONE,
    NOT_AS_EXPECTED,
    Parser,
    exit_status,
    harmless,
    print_table,
    progress_bar,
    say,
)

if TYPE_CHECKING:
    from lab.classroom.downloads.checking import Job, Plan
    from lab.classroom.downloads.gradebook import Marked
    from lab.classroom.marking.findings import Checked
    from lab.report.folder import Draft

ONE_PAGE = "feedback.html"


def main(argv: Sequence[str] | None = None) -> int:
    parser = Parser(prog="pca-lab check", description=__doc__)
    add = parser.add_argument
    add("submission", type=Path, help="a Python file or notebook, a folder, or a download's zip")
    add("--key", type=Path, metavar="DIR", help="the key from `assign`")
    add("--out", type=Path, metavar="DIR", help="for the marks; by default results/check-NAME")
    add("--fill", type=Path, metavar="FILE", help="a grade export of Canvas or Moodle, to fill in")
    add("--fill-column", metavar="NAME", help="the export's column for the totals")
    add("--trust", action="store_true", help="run the code even where it cannot be confined")
    add("--as-user", metavar="NAME", help="as root: confine the code by running it as this user")
    add(
        "--assignment", metavar="FILE", help="by default the key's, the handout's or write_a_solver"
    )
    add("--student", metavar="ID", help="whose submission this is, in the key")
    add("--one", action="store_true", help="the folder is one student's, however it is laid out")
    add("--json", action="store_true", help="print Gradescope's results.json")
    add("--seed", type=_whole, metavar="N", help="varies the test inputs; no mark depends on it")
    add("--jobs", type=_whole, metavar="N", help="students at once; by default one for each core")
    arguments = parser.parse_args(argv)
    return exit_status(lambda: _check(arguments))


def _whole(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number, 0 or more")
    return int(text)


def _check(arguments: argparse.Namespace) -> int:
    from lab.classroom.downloads.checking import Request, plan_marking
    from lab.report.folder import Destination, writing
    from lab.report.manifest import read_manifest

    path, out = arguments.submission, arguments.out
    request = Request(path, arguments.assignment, arguments.key, arguments.student, arguments.one)
    with tempfile.TemporaryDirectory(prefix="pca-lab-") as scratch:
        plan = plan_marking(request, Path(scratch))
        if out and not plan.key and read_manifest(out).content.get("key"):
            raise InputError(f"The marks in {out} were made with a key. Give --key.")
        if arguments.json and not (out or arguments.fill):
            outcome, draft = _mark(plan, None, arguments), None
        else:
            folder = out or Path("results", f"check-{path.resolve().stem}")
            where = Destination(folder, "check", plan.assignment.name, path, is_default=not out)
            with writing(where, adding=True) as draft:
                outcome = _mark(plan, draft, arguments)

    one, whole = outcome
    if arguments.json:
        _print_json(one, whole, draft)
    else:
        _print_text(plan, one, whole, draft)
    perfect = one.perfect if one else bool(whole and whole.standing.perfect)
    return DONE if perfect else NOT_AS_EXPECTED


def _mark(
    plan: Plan, draft: Draft | None, arguments: argparse.Namespace
) -> tuple[Checked | None, Marked | None]:
    """The result for a single student, and the class's where there is a gradebook."""
    from lab.classroom.marking.fence import Fence

    has_gradebook = draft is not None and (draft.folder / "gradebook.csv").exists()
    wants_gradebook = bool(arguments.fill or (plan.key and arguments.out))
    for_gradebook = plan.whole_class or has_gradebook or wants_gradebook
    is_self_check = not (for_gradebook or plan.key)
    private = (arguments.submission, *(each.folder for each in (plan.key, draft) if each))
    fence = Fence(arguments.trust or is_self_check, arguments.as_user, private)
    if plan.assignment.tasks:
        fence.require()
    plan = plan.under(fence, arguments.seed)

    if not for_gradebook:
        return _mark_one(plan.jobs[0], draft), None
    whole = _mark_class(plan, draft, arguments)
    if plan.whole_class:
        return None, whole
    if draft:
        _write_page(whole.results[0], plan.jobs[0], draft)
    return whole.results[0], whole


def _mark_one(job: Job, draft: Draft | None) -> Checked:
    from lab.classroom.downloads.checking import check
    from lab.views.exhibit import load_matplotlib

    if draft is None:
        return check(job)
    # The student's code runs in another process, so matplotlib can load in the meantime.
    Thread(target=load_matplotlib).start()
    checked = check(job)
    _write_page(checked, job, draft)
    return checked


def _write_page(checked: Checked, job: Job, draft: Draft) -> None:
    from lab.classroom.marking.feedback import feedback_page

    (draft.path / ONE_PAGE).write_text(feedback_page(checked, job.assignment), "utf-8", "replace")


def _mark_class(plan: Plan, draft: Draft | None, arguments: argparse.Namespace) -> Marked:
    from lab.classroom.downloads.course_page import read_export
    from lab.classroom.downloads.gradebook import add_to_gradebook, mark_class

    if arguments.fill_column and not arguments.fill:
        raise InputError("--fill-column chooses a column of the export, so it needs --fill.")
    export = arguments.fill and read_export(arguments.fill, plan.assignment, arguments.fill_column)
    workers = arguments.jobs or -1
    with progress_bar("Marking") as progress:
        if draft is None:
            return mark_class(plan, workers, progress)
        return add_to_gradebook(plan, draft, workers, progress, export)


def _print_json(one: Checked | None, whole: Marked | None, draft: Draft | None) -> None:
    from lab.classroom.marking.feedback import gradescope

    if one:
        print(json.dumps(gradescope(one), indent=1))
    elif whole:
        students = [{"student": each.student} | gradescope(each) for each in whole.results]
        print(json.dumps({"students": students, "remarks": whole.standing.remarks()}, indent=1))
    for note in draft.notes if draft else ():
        print(harmless(note), file=sys.stderr)


def _print_text(plan: Plan, one: Checked | None, whole: Marked | None, draft: Draft | None) -> None:
    if one:
        _print_student(one, plan.jobs[0])
    elif whole:
        _print_class(whole)
    if draft is None:
        return
    for note in draft.notes:
        say(note)
    if one:
        say(f"Feedback: {draft.folder / ONE_PAGE}")
    if whole:
        say(f"Gradebook and feedback pages: {draft.folder / 'report.html'}")


def _print_student(checked: Checked, job: Job) -> None:
    from lab.classroom.marking import feedback

    for paragraph in feedback.paragraphs(checked):
        say(paragraph + "\n")
    print_table(feedback.marks_table(checked), job.assignment.title)
    say(f"\n{feedback.verdict(checked)}")
    if job.remark:
        say(f"{job.submission.label}{'' if job.record else ' is credited to nobody'}: {job.remark}")


def _print_class(whole: Marked) -> None:
    standing = whole.standing
    say(f"{standing.assignment.title}\n{standing.verdict()}\n")
    if len(counts := standing.mistake_counts()):
        print_table(counts[["mistake", "students", "meaning"]])
        say()
    for remark in standing.remarks():
        say(remark)


if __name__ == "__main__":
    raise SystemExit(main())
