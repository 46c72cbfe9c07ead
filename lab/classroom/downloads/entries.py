"""What a marks folder remembers of each submission, so that a later run can add to it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from pydantic import TypeAdapter, ValidationError

from lab.classroom.downloads.checking import Job
from lab.classroom.marking.findings import Checked
from lab.classroom.setting.key import Record
from lab.core.errors import InputError
from lab.data.reader import read_cells
from lab.report.folder import Draft
from lab.report.manifest import MANIFEST

GRADEBOOK = "gradebook.csv"
UNEXPLAINED = ""  # names the part of an old total that today's points do not account for
ABSENT = "Nothing was handed in."
_START_AFRESH = "Undo your change there, or check the whole class into a new folder with --out."


@dataclass(frozen=True)
class Entry:
    student: str  # the id or, where there is none, the submission's name
    name: str
    score: float  # the checker's, before the lecturer's points
    scores: dict[str, float]  # by task or answer
    points: dict[str, float]
    mistakes: dict[str, list[str]]  # each tag, with the tasks in which it was found
    page: str
    submission: str = ""
    remark: str = ""
    has_work: bool = True
    is_credited: bool = True
    might_be: tuple[str, ...] = ()
    has_sheet: bool = False
    written: list[str] = field(default_factory=list)
    stamp: str = ""  # what the course page put before the name of its file
    digest: str = ""  # of the files that were marked
    replaces: tuple[tuple[str, str], ...] = ()  # the name and digest of each earlier submission
    is_rescaled: bool = False  # its page shows the points as they were before

    def worth(self, points: Mapping[str, float]) -> "Entry":
        """The same shares of these points, which the lecturer may have changed meanwhile."""
        if points == self.points:
            return self
        scores = {
            name: round(self.scores[name] * points[name] / self.points[name], 2)
            for name in points
            if name in self.scores
        }
        score = round(self.score + sum(scores.values()) - sum(self.scores.values()), 6)
        changed = any(points.get(name) != then for name, then in self.points.items())
        is_rescaled = self.is_rescaled or changed
        return replace(
            self, score=score, scores=scores, points=dict(points), is_rescaled=is_rescaled
        )


def entry_for(job: Job, checked: Checked, page: str) -> Entry:
    submission = job.submission
    mistakes: dict[str, list[str]] = {}
    for mark in checked.marks:
        for tag in mark.tags:
            mistakes.setdefault(tag, []).append(mark.name)
    return Entry(
        student=job.student,
        name=job.record.name if job.record else "",
        score=checked.score,
        scores={mark.name: mark.score for mark in checked.marks},
        points={mark.name: mark.points for mark in checked.marks},
        mistakes=mistakes,
        page=page,
        submission=submission.label,
        remark=job.remarks,
        has_work=submission.has_work,
        is_credited=job.record is not None if job.has_key else submission.has_work,
        might_be=job.might_be,
        has_sheet=submission.answers is not None,
        written=submission.written,
        stamp=job.stamp,
        digest=submission.digest,
    )


def remember(draft: Draft, entries: Sequence[Entry]) -> None:
    draft.record["marks"] = TypeAdapter(list[Entry]).dump_python(list(entries), mode="json")


def earlier_entries(
    draft: Draft, records: Sequence[Record], points: Mapping[str, float]
) -> list[Entry]:
    if "marks" in draft.earlier:
        entries = _from_manifest(draft)
    elif GRADEBOOK in draft.earlier.get("files", ()) and (draft.folder / GRADEBOOK).is_file():
        entries = _from_gradebook(draft.folder / GRADEBOOK, records, points)
    else:
        return []
    if not records:
        return entries
    ids = {record.id for record in records}
    return [replace(each, is_credited=each.is_credited and each.student in ids) for each in entries]


def _from_manifest(draft: Draft) -> list[Entry]:
    try:
        return TypeAdapter(list[Entry]).validate_python(draft.earlier["marks"])
    except ValidationError:
        raise InputError(
            f"The earlier marks in {draft.folder / MANIFEST} cannot be read. {_START_AFRESH}"
        ) from None


def _from_gradebook(
    path: Path, records: Sequence[Record], points: Mapping[str, float]
) -> list[Entry]:
    """The first release remembered nothing but the gradebook, which may have been edited since."""
    cells = read_cells(path)
    heading, *rows = cells.rows or [[]]
    # A spreadsheet turns 007 into 7, and leaves the name of the student's page alone.
    by_page = {record.folder: record.id for record in records}
    entries = []
    for number, cells_of_row in zip(cells.row_numbers[1:], rows, strict=True):
        row = dict.fromkeys(heading, "") | dict(zip(heading, cells_of_row, strict=False))
        try:
            page = PurePosixPath(row["feedback"]).stem
            scores = {name: _number(row[name]) for name in points if name in row}
            entry = Entry(
                student=by_page.get(page, row["student"].removeprefix("'")),
                name=row["name"],
                score=_number(row["score"]),
                scores=scores,
                points=_points_then(points, scores, _number(row["max_score"])),
                mistakes={tag: [] for tag in row["mistakes"].split()},
                page=f"feedback/{page}.html",
                submission=row["submission"],
                remark=row["remark"],
                has_work=bool(row["submission"]) or _number(row["score"]) > 0,
            )
        except (KeyError, ValueError) as error:
            raise InputError(
                f"{path}, row {number}: the earlier marks cannot be read ({error}). {_START_AFRESH}"
            ) from None
        entries.append(entry)
    return entries


def _points_then(
    points: Mapping[str, float], scores: Mapping[str, float], total: float
) -> dict[str, float]:
    """That gradebook gave only their total. So today's points stand in for them."""
    known = {name: points[name] for name in scores}
    rest = round(total - sum(known.values()), 6)
    return known | {UNEXPLAINED: rest} if rest else known


def _number(text: str) -> float:
    return float(text.replace(",", ".") or 0)


def merged(
    earlier: Sequence[Entry], new: Sequence[Entry], records: Sequence[Record]
) -> list[Entry]:
    """Students in the roster's order, then what is nobody's. New work replaces earlier work."""
    students = {entry.student: entry for entry in earlier if entry.is_credited}
    nobodys = {entry.submission: entry for entry in earlier if not entry.is_credited}
    for entry in new:
        nobodys.pop(entry.submission, None)
        if entry.is_credited:
            students[entry.student] = _latest(students.get(entry.student, entry), entry)
        else:
            nobodys[entry.submission] = entry
    for found, student in renamed(earlier, new):
        nobodys.pop(found.submission, None)
        students[student] = _latest(found, students[student])
    order = [record.id for record in records] or sorted(students)
    return [*(_with_leads(students[id_], nobodys.values()) for id_ in order), *nobodys.values()]


def renamed(earlier: Sequence[Entry], new: Sequence[Entry]) -> list[tuple[Entry, str]]:
    """Submissions that were nobody's, each with the student who now hands in the same files."""
    known = {(entry.student, entry.digest) for entry in earlier}
    arrivals = {
        entry.digest: entry.student
        for entry in new
        if entry.is_credited and entry.digest and (entry.student, entry.digest) not in known
    }
    unchanged = {entry.submission for entry in new if not entry.is_credited}
    nobodys = [each for each in earlier if not (each.is_credited or each.submission in unchanged)]
    copies = Counter(entry.digest for entry in nobodys)  # of two alike, either may be the student's
    return [
        (entry, arrivals[entry.digest])
        for entry in nobodys
        if entry.digest in arrivals and copies[entry.digest] == 1
    ]


def _latest(before: Entry, now: Entry) -> Entry:
    """Files with nothing to mark in them add a remark, and take no mark away."""
    if before.has_work and not now.has_work:
        added = "" if now.remark in before.remark else now.remark
        return replace(before, remark=f"{before.remark} {added}".strip())
    replaces = {*before.replaces, *now.replaces}
    if before.digest and (before.digest != now.digest or not before.is_credited):
        replaces.add((before.submission, before.digest))
    replaces.discard((now.submission, now.digest))
    return replace(now, stamp=now.stamp or before.stamp, replaces=tuple(sorted(replaces)))


def _with_leads(entry: Entry, nobodys: Iterable[Entry]) -> Entry:
    """A student with no files is absent, unless some uncredited work may be theirs."""
    if entry.submission or entry.has_work:
        return entry
    leads = ", ".join(each.submission for each in nobodys if entry.student in each.might_be)
    return replace(
        entry, remark=f"No work is credited to this id. See {leads}." if leads else ABSENT
    )
