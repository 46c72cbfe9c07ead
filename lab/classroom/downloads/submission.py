"""Chooses, among one student's files, the code, the answer sheet and the written answers."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from lab.classroom.assignment import FILE, Assignment, Question
from lab.classroom.downloads import answers, written
from lab.classroom.downloads.contents import (
    UNWRITTEN,
    answers_given,
    is_code,
    is_sheet,
    sheet_in,
    tasks_written,
    text_of,
)
from lab.classroom.downloads.files import File
from lab.classroom.downloads.names import unstamped
from lab.classroom.marking.findings import Finding
from lab.classroom.marking.source import Source, read_source
from lab.classroom.setting.handout import DATA, EXPERIMENT, SOLUTION, TASK_SHEET, solver_files
from lab.classroom.setting.notebook import COMPARISON
from lab.core.errors import InputError, listed

MAX_HELPERS = 20
_PROSE = re.compile(r"question.*\.(txt|md)$", re.IGNORECASE)


@dataclass(frozen=True)
class Submission:
    label: str = ""  # the name of its file or folder
    code: File | None = None
    answers: File | None = None  # answers.yaml, or a notebook that holds the same lines
    written: list[str] = field(default_factory=list)  # an answer, perhaps empty, to each question
    companions: list[File] = field(default_factory=list)
    unmarked: list[File] = field(default_factory=list)

    @property
    def has_work(self) -> bool:
        return bool(self.code or self.answers or any(self.written))

    @property
    def digest(self) -> str:
        """Tells this work from any other, whatever its files are called."""
        parts = [file.read() for file in (self.code, self.answers) if file]
        parts += [answer.encode(errors="replace") for answer in self.written]
        return hashlib.sha256(b"".join(parts)).hexdigest()[:16] if self.has_work else ""

    @property
    def remark(self) -> str:
        """Names every file that was handed in and not marked."""
        if not self.unmarked:
            return ""
        marked = dict.fromkeys(self._short(file) for file in (self.code, self.answers) if file)
        others = [
            self._short(file) + (f" ({file.obstacle})" if file.obstacle else "")
            for file in self.unmarked
        ]
        before = f"Marked: {', '.join(marked)}. " if marked else ""
        return f"{before}Not marked: {listed(others, 50)}."

    def _short(self, file: File) -> str:
        """Its path as the student had it."""
        return "/".join(filter(None, map(unstamped, file.path.parts)))

    def source(self) -> Source | Finding:
        if self.code is None:
            hint = f"Hand in {SOLUTION}, or a notebook, as a plain file."
            return Finding("missing", "No Python file or notebook was handed in.", hint)
        companions = {unstamped(file.name): file.read() for file in self.companions}
        try:
            return read_source(self.code.name, self.code.read(), companions)
        except InputError as error:
            what = f"{self.code.name} cannot be read: {str(error).rstrip('.')}."
            return Finding("crash", what, "Hand in the file as your editor saves it.")

    def filled_in(self) -> Mapping[str, Any] | Finding:
        if self.answers is None:
            hint = "It is in your handout."
            return Finding("missing", f"{answers.FILE} was not handed in.", hint)
        return sheet_in(self.answers)


def choose(
    label: str, files: Sequence[File], assignment: Assignment, named: File | None = None
) -> Submission:
    """With a file `named` as the code, the others are only its neighbours, and not handed in."""
    handed_out = _handed_out(assignment)
    names = {file: unstamped(file.name).removeprefix(f"{label}_") for file in files}
    own = [file for file in files if names[file] not in handed_out]
    scripts = [named] if named else list(filter(is_code, own))
    documents = [file for file in own if file is not named and not is_code(file)]
    done = {file: tasks_written(file, assignment.tasks) for file in scripts}
    sheets = {file: answers_given(file) for file in filter(is_sheet, scripts + documents)}
    prose = _written_answers(scripts, documents, assignment.questions)

    code = _best_code(label, done, sheets)
    sheet = _best_sheet(code, done, sheets)
    words = max(prose.values(), key=lambda answers: len("".join(answers)), default=[])
    companions = _companions(code, files) if code else []

    def is_passed_over(file: File) -> bool:
        """A form from the handout does not count, if none of the student's work is in it."""
        if file in (code, sheet, *companions) or (any(words) and prose.get(file) is words):
            return False
        is_form = _is_starter(file) if file in done else file in sheets or file in prose
        return not is_form or any([done.get(file), sheets.get(file), *prose.get(file, ())])

    unmarked = [] if named else list(filter(is_passed_over, own))
    return Submission(label, code, sheet, words, companions, unmarked)


def _handed_out(assignment: Assignment) -> tuple[str, ...]:
    """The names of a handout's files that are not there to be worked in."""
    solvers = [name.rpartition("/")[2] for name in solver_files(assignment)]
    return (DATA, EXPERIMENT, COMPARISON, FILE, TASK_SHEET, *solvers)


def _written_answers(
    scripts: Sequence[File], documents: Sequence[File], questions: Sequence[Question]
) -> dict[File, list[str]]:
    texts = [file for file in documents if file.location and _PROSE.search(file.name)]
    return {
        file: written.read_written(text_of(file), questions, in_code=file in scripts)
        for file in (*scripts, *texts)
        if questions
    }


def _best_code(label: str, done: Mapping[File, int], sheets: Mapping[File, int]) -> File | None:
    """The script with most tasks written. `done` and `sheets` count what each file holds."""
    answered = {file.path.parent for file, count in sheets.items() if count}

    def promise(script: File) -> tuple[int, bool, bool, int]:
        well_named = script.path.stem in ("solution", label)
        return done[script], well_named, script.path.parent in answered, sheets.get(script, 0)

    return max(done, key=promise, default=None)


def _best_sheet(
    code: File | None, done: Mapping[File, int], sheets: Mapping[File, int]
) -> File | None:
    home = code.path.parent if code else None
    # A sheet beside other code belongs to that code, which may be another student's.
    elsewhere = {script.path.parent for script, count in done.items() if count} - {home}

    def promise(sheet: File) -> tuple[bool, bool, int, bool]:
        return sheets[sheet] > 0, sheet.path.parent == home, sheets[sheet], sheet == code

    eligible = [sheet for sheet in sheets if sheet.path.parent not in elsewhere]
    return max(eligible, key=promise, default=None)


def _is_starter(script: File) -> bool:
    return script.path.stem.endswith("solution") and UNWRITTEN in text_of(script)


def _companions(code: File, files: Sequence[File]) -> list[File]:
    """The student's data, and the modules beside the code that it imports."""
    imports = re.findall(r"^[ \t]*(?:lazy|import|from) .*", text_of(code), flags=re.MULTILINE)
    wanted = {DATA, *(f"{word}.py" for line in imports for word in re.findall(r"\w+", line))}
    beside = [file for file in files if file.location and file.path.parent == code.path.parent]
    companions = [file for file in beside if file != code and unstamped(file.name) in wanted]
    return companions[:MAX_HELPERS]
