"""Marks a class side by side, and writes the gradebook, the count of mistakes and the pages."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from threading import Thread

from lab.classroom.downloads.checking import Checked, Job, check
from lab.classroom.marking.feedback import feedback_page
from lab.classroom.marking.findings import MISTAKES
from lab.classroom.setting.roster import folded, folder_name
from lab.core.arrays import Columns, as_columns
from lab.report.csv_file import write_csv
from lab.report.folder import Destination, writing
from lab.report.page import Section, render_page
from lab.views.exhibit import load_matplotlib

GRADEBOOK, MISTAKE_COUNTS, REPORT, FEEDBACK = (
    "gradebook.csv",
    "mistakes.csv",
    "report.html",
    "feedback",
)
Progress = Callable[[int, int], None]


def check_one(job: Job, out: Path | None) -> Checked:
    if out is None:
        return check(job)
    # The student's code runs in another process, so matplotlib can load in the meantime.
    Thread(target=load_matplotlib).start()
    with writing(Destination(out, "check", job.assignment.name)) as draft:
        return _check_and_write(job, draft.path / f"{FEEDBACK}.html")


def check_class(
    jobs: Sequence[Job], out: Path | None, workers: int, progress: Progress
) -> list[Checked]:
    if out is None:
        return _check_all(jobs, [None] * len(jobs), workers, progress)
    pages = _page_names(jobs)
    with writing(Destination(out, "check", jobs[0].assignment.name)) as new:
        draft = new.path
        (draft / FEEDBACK).mkdir()
        results = _check_all(jobs, [draft.resolve() / page for page in pages], workers, progress)
        book = gradebook(jobs, results) | as_columns({FEEDBACK: pages})
        write_csv(draft / GRADEBOOK, book)
        write_csv(draft / MISTAKE_COUNTS, mistake_counts(marked(jobs, results)))
        (draft / REPORT).write_text(_class_page(jobs, results, book), encoding="utf-8")
    return results


def _check_all(
    jobs: Sequence[Job], pages: Sequence[Path | None], workers: int, progress: Progress
) -> list[Checked]:
    from joblib import Parallel, delayed

    results = []
    progress(0, len(jobs))
    pool = Parallel(n_jobs=workers if len(jobs) > 4 else 1, return_as="generator", batch_size=1)
    for checked in pool(map(delayed(_check_and_write), jobs, pages)):
        results.append(checked)
        progress(len(results), len(jobs))
    return results


def _check_and_write(job: Job, page: Path | None) -> Checked:
    checked = check(job)
    if page:
        page.write_text(feedback_page(checked, job.assignment), encoding="utf-8", errors="replace")
    return checked


def _page_names(jobs: Sequence[Job]) -> list[str]:
    taken, names = set[str](), []
    for job in jobs:
        names.append(folder_name(job.record.folder if job.record else job.submission.label, taken))
        taken.add(folded(names[-1]))
    return [f"{FEEDBACK}/{name}.html" for name in names]


def gradebook(jobs: Sequence[Job], results: Sequence[Checked]) -> Columns:
    rows = [
        {
            "student": checked.student,
            "name": job.record.name if job.record else "",
            "score": checked.score,
            "max_score": checked.points,
            **{mark.name: mark.score for mark in checked.marks},
            "mistakes": " ".join(checked.tags),
            "submission": job.submission.label,
            "remark": job.remarks,
        }
        for job, checked in zip(jobs, results, strict=True)
    ]
    return as_columns({column: [row[column] for row in rows] for column in rows[0]})


def mistake_counts(results: Sequence[Checked]) -> Columns:
    """How many students made each mistake, the commonest first."""
    counts = Counter(tag for checked in results for tag in checked.tags).most_common()
    marks = [mark for checked in results for mark in checked.marks]
    return as_columns(
        {
            "mistake": [tag for tag, _ in counts],
            "students": [count for _, count in counts],
            "tasks": [
                " ".join(dict.fromkeys(mark.name for mark in marks if tag in mark.tags))
                for tag, _ in counts
            ],
            "meaning": [MISTAKES[tag][0] for tag, _ in counts],
        }
    )


def marked(jobs: Sequence[Job], results: Sequence[Checked]) -> list[Checked]:
    """Without the absent, whose zeros say nothing about how the class did."""
    return [each for job, each in zip(jobs, results, strict=True) if job.submission.has_work]


def class_verdict(jobs: Sequence[Job], results: Sequence[Checked]) -> str:
    work = marked(jobs, results)
    verdict = f"Marked: {len(work)}."
    if work:
        verdict += (
            f" With full marks: {sum(each.perfect for each in work)}."
            f" Median: {median(each.score for each in work):g} of {work[0].points:g} points."
        )
    ids = {job.record.id for job in jobs if job.record}
    absent = ids - {job.record.id for job in jobs if job.record and job.submission.has_work}
    return f"{verdict} Students with no work credited: {len(absent)}." if absent else verdict


def remarks(jobs: Sequence[Job]) -> list[str]:
    """What the lecturer should look at before giving out the marks."""
    lines = [
        f"{job.submission.label or (job.record and job.record.id)}: {job.remarks}"
        for job in jobs
        if job.remarks
    ]
    if not jobs[0].has_key and any(job.submission.answers for job in jobs):
        lines.insert(0, "Only the code was marked. To mark answers.yaml too, give --key.")
    return lines


def _class_page(jobs: Sequence[Job], results: Sequence[Checked], book: Columns) -> str:
    work, doubts = marked(jobs, results), remarks(jobs)
    by_task = list(zip(*(checked.marks for checked in work), strict=True))
    tasks = {
        "task": [marks[0].name for marks in by_task],
        "out of": [marks[0].points for marks in by_task],
        "mean score": [round(sum(m.score for m in marks) / len(marks), 1) for marks in by_task],
        "students with full marks": [sum(not m.findings for m in marks) for marks in by_task],
    }
    shown = {column: book[column] for column in ("student", "name", "score", "mistakes")}
    sections = [Section("To look at", bullets=doubts)] if doubts else []
    sections += [
        Section("Mistakes", table=mistake_counts(work), files=[MISTAKE_COUNTS]),
        Section("Tasks", table=as_columns(tasks)),
        Section("Students", table=shown, files=[GRADEBOOK, *book[FEEDBACK]]),
    ]
    return render_page(jobs[0].assignment.title, class_verdict(jobs, results), sections)
