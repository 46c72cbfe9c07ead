"""Marks a class side by side, adds it to the marks already in the folder, and writes them all."""

from collections.abc import Mapping, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from lab.classroom.downloads import pages
from lab.classroom.downloads.checking import Job, Plan, check
from lab.classroom.downloads.course_page import FILLED, RETURNED, Export, returned_name
from lab.classroom.downloads.entries import (
    GRADEBOOK,
    UNEXPLAINED,
    Entry,
    earlier_entries,
    entry_for,
    merged,
    remember,
    renamed,
)
from lab.classroom.downloads.points import (
    POINTS,
    Given,
    Total,
    blank_points,
    question_points,
    read_points,
)
from lab.classroom.downloads.standing import MISTAKE_COUNTS, UNCREDITED, Standing
from lab.classroom.downloads.submission import Submission
from lab.classroom.marking.feedback import feedback_page
from lab.classroom.marking.findings import Checked
from lab.classroom.setting.key import Record
from lab.classroom.setting.roster import folded, folder_name
from lab.core.errors import InputError, listed
from lab.report.csv_file import write_csv
from lab.report.folder import Draft
from lab.report.terminal import Progress
from lab.report.wheel import zipped


@dataclass(frozen=True)
class Marked:
    """What one run found, and how the class stands after it."""

    results: list[Checked]  # of this run's submissions, and then of the absent
    standing: Standing


def mark_class(plan: Plan, workers: int, progress: Progress) -> Marked:
    """Without writing anything."""
    jobs = [*plan.jobs, *_absent(plan, [])]
    results = _check_all(jobs, [None] * len(jobs), workers, progress)
    new = [entry_for(job, checked, "") for job, checked in zip(jobs, results, strict=True)]
    return Marked(results, _standing(plan, merged([], new, _records(plan)), {}))


def add_to_gradebook(
    plan: Plan, draft: Draft, workers: int, progress: Progress, export: Export | None
) -> Marked:
    records, points = _records(plan), _points(plan)
    earlier = earlier_entries(draft, records, points)
    plan = _without_replaced_work(plan, earlier, draft.notes)
    _require_same_marking(plan, draft, earlier)
    earlier = [entry.worth(points) for entry in earlier]
    jobs = [*plan.jobs, *_absent(plan, earlier)]
    names = {each.student: each.name for each in earlier} | {job.student: "" for job in jobs}
    names |= {record.id: record.name for record in records}
    all_points = points | question_points(plan.assignment)
    given = read_points(draft.folder / POINTS, names, all_points, draft.notes)

    (draft.path / pages.FEEDBACK).mkdir()
    page_names = _page_names(jobs, earlier, records)
    has_marks = {entry.student for entry in earlier if entry.has_work and entry.is_credited}
    paths = [
        None
        if job.student in has_marks and not job.submission.has_work
        else draft.path.resolve() / name
        for job, name in zip(jobs, page_names, strict=True)
    ]
    results = _check_all(jobs, paths, workers, progress)
    new = list(map(entry_for, jobs, results, page_names))
    entries = merged(earlier, new, records)
    draft.notes += _changes(earlier, new)

    remember(draft, entries)
    standing = _standing(plan, entries, given)
    _write(draft, standing)
    if export:
        draft.notes += export.fill(standing, records, draft)
    else:
        filled = sorted(draft.folder.glob(f"{FILLED}*.csv"))
        draft.notes += [
            f"{path} is from an earlier run. Give --fill to renew it." for path in filled
        ]
    return Marked(results, standing)


def _records(plan: Plan) -> list[Record]:
    return plan.key.records if plan.key else []


def _points(plan: Plan) -> dict[str, float]:
    """Of the parts that this run can mark."""
    asked = plan.assignment.asked if plan.key else {}
    return {**plan.assignment.points, **{name: each.points for name, each in asked.items()}}


def _without_replaced_work(plan: Plan, earlier: Sequence[Entry], notes: list[str]) -> Plan:
    """Checking the first download again, as for the lecturer's points, must not undo late work."""
    replaced = {work for entry in earlier for work in entry.replaces} if plan.whole_class else ()
    jobs, old = [], []
    for job in plan.jobs:
        if (job.submission.label, job.submission.digest) in replaced:
            old.append(job.submission.label)
        else:
            jobs.append(job)
    if old:
        notes.append(
            f"Passed over, since work that you checked later has replaced it: {listed(old, 50)}. "
            "To have such a submission count again, check it alone."
        )
    return replace(plan, jobs=jobs)


def _require_same_marking(plan: Plan, draft: Draft, earlier: Sequence[Entry]) -> None:
    """Refuse to put marks beside earlier ones that mean something else."""
    then, now = draft.earlier.get("key", ""), plan.key.fingerprint if plan.key else ""
    draft.record["key"] = now or then
    if then and now and then != now:
        raise InputError(
            f"{draft.folder} holds the marks of another assignment, which was set with another "
            "key. Choose another folder with --out."
        )
    again = {job.student for job in plan.jobs}
    staying = [entry for entry in earlier if entry.student not in again]
    if any(UNEXPLAINED in entry.points for entry in staying if entry.has_work) and plan.key:
        raise InputError(
            f"The marks in {draft.folder} are out of another total than this assignment's. "
            "Check the whole class again, or choose another folder with --out."
        )
    other_tasks = any(entry.scores.keys() != _points(plan).keys() for entry in earlier)
    other_points = any(entry.points != _points(plan) for entry in staying)
    if not plan.key and (then or other_tasks or other_points):
        raise InputError(
            f"The marks in {draft.folder} were made with a key, or for other tasks or points. "
            "Give --key, or choose another folder with --out."
        )


def _absent(plan: Plan, earlier: Sequence[Entry]) -> list[Job]:
    """An empty job for each student who has no work now, and had no entry before."""
    present = {job.record.id for job in plan.jobs if job.record}
    present |= {entry.student for entry in earlier if entry.is_credited}
    return [
        Job(Submission(), plan.assignment, record, has_key=True)
        for record in _records(plan)
        if record.id not in present
    ]


def _page_names(
    jobs: Sequence[Job], earlier: Sequence[Entry], records: Sequence[Record]
) -> list[str]:
    """A student's page bears their folder's name, and no other page may."""
    folders = {record.folder for record in records}
    before = {entry.student: Path(entry.page).stem for entry in earlier}
    before = {student: name for student, name in before.items() if name not in folders}
    taken = {folded(name) for name in (*folders, *before.values())}
    names = []
    for job in jobs:
        name = job.record.folder if job.record else before.pop(job.student, "")
        names.append(name or folder_name(job.student, taken))
        taken.add(folded(names[-1]))
    return [f"{pages.FEEDBACK}/{name}.html" for name in names]


def _check_all(
    jobs: Sequence[Job], paths: Sequence[Path | None], workers: int, progress: Progress
) -> list[Checked]:
    from joblib import Parallel, delayed

    results = []
    progress(0, len(jobs))
    is_worth_a_pool = sum(job.submission.has_work for job in jobs) > 4
    pool = Parallel(n_jobs=workers if is_worth_a_pool else 1, return_as="generator", batch_size=1)
    try:
        for checked in pool(map(delayed(_check_and_write), jobs, paths)):
            results.append(checked)
            progress(len(results), len(jobs))
    except BrokenExecutor:
        raise InputError(
            "One of the marker's own processes was killed, perhaps for want of memory. Nothing "
            "was marked, and earlier marks are as they were. Try again with --jobs 1."
        ) from None
    return results


def _check_and_write(job: Job, page: Path | None) -> Checked:
    checked = check(job)
    if page:
        page.write_text(feedback_page(checked, job.assignment), encoding="utf-8", errors="replace")
    return checked


def _changes(earlier: Sequence[Entry], new: Sequence[Entry]) -> list[str]:
    before = {each.student: each.score for each in earlier if each.has_work and each.is_credited}
    now = {each.student: each.score for each in new if each.has_work and each.is_credited}
    notes = [
        f"{student}: the checker's score was {before[student]:g}, and is now {score:g}."
        for student, score in now.items()
        if before.get(student, score) != score
    ]
    notes += [
        f"{found.submission} has left {UNCREDITED}: {student} is now credited with the same files."
        for found, student in renamed(earlier, new)
    ]
    if staying := len(before.keys() - now.keys()):
        notes.append(f"Students who keep their marks from an earlier run: {staying}.")
    return notes


def _standing(plan: Plan, entries: Sequence[Entry], given: Mapping[str, Given]) -> Standing:
    points = _points(plan) | question_points(plan.assignment)
    totals = [Total(each, given.get(each.student, Given()), points) for each in entries]
    students = [total for total in totals if total.entry.is_credited]
    nobodys = [replace(total, given=Given()) for total in totals if not total.entry.is_credited]
    return Standing(plan.assignment, students, nobodys, has_key=plan.key is not None)


def _write(draft: Draft, standing: Standing) -> None:
    write_csv(draft.path / GRADEBOOK, standing.gradebook())
    write_csv(draft.path / MISTAKE_COUNTS, standing.mistake_counts())
    if standing.nobodys or (draft.folder / UNCREDITED).exists():
        write_csv(draft.path / UNCREDITED, standing.uncredited())
    if draft.is_untouched(POINTS) or not (draft.folder / POINTS).exists():
        entries = [total.entry for total in standing.students]
        write_csv(draft.path / POINTS, blank_points(standing.assignment, entries))
    if (draft.folder / GRADEBOOK).exists() and not draft.is_untouched(GRADEBOOK):
        draft.notes.append(
            f"Points that you type into {draft.folder / POINTS} count in every later run. "
            f"{GRADEBOOK} is written anew each time."
        )

    (draft.path / pages.REPORT).write_text(pages.class_page(standing), "utf-8", "replace")
    if standing.assignment.questions:
        (draft.path / pages.WRITTEN).write_text(pages.written_page(standing), "utf-8", "replace")
    returned = {}
    for total in standing.students:
        if (page := _finished_page(draft, total)) and total.entry.submission:
            returned[returned_name(total.entry)] = page.encode()
    (draft.path / RETURNED).write_bytes(zipped(returned))


def _finished_page(draft: Draft, total: Total) -> str:
    """The student's page, from this run or an earlier one, with the lecturer's part up to date."""
    new, old = draft.path / total.entry.page, draft.folder / total.entry.page
    if not (new.exists() or old.exists()):
        return ""
    page = (new if new.exists() else old).read_text("utf-8", "replace")
    finished = pages.with_lecturers_part(page, total)
    if finished != page:
        new.write_text(finished, encoding="utf-8")
    return finished
