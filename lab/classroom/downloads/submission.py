"""Chooses, among one student's files, the code, the answer sheet and the written answers."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from lab.classroom.assignment import FILE, Assignment, Question
from lab.classroom.downloads import answers, written
from lab.classroom.downloads.files import File
from lab.classroom.downloads.roll import stamp_on
from lab.classroom.marking.findings import Finding
from lab.classroom.marking.source import Source, read_source
from lab.classroom.setting.handout import DATA, EXPERIMENT, SOLUTION, TASK_SHEET, solver_files
from lab.classroom.setting.notebook import COMPARISON, SHEET_OPENING
from lab.core.errors import InputError, listed

MAX_HELPERS = 20
MAX_SHEET_LENGTH = 100_000
# Some editors add .txt to a name.
_CODE = re.compile(r"\.(py|ipynb)(\.txt)?$", re.IGNORECASE)
_YAML = re.compile(r"\.ya?ml(\.txt)?$", re.IGNORECASE)
_PROSE = re.compile(r"question.*\.(txt|md)$", re.IGNORECASE)
_UNWRITTEN = "raise NotImplementedError"


@dataclass(frozen=True)
class Submission:
    label: str = ""  # the name of its file or folder
    code: File | None = None
    answers: File | None = None  # answers.yaml, or a notebook that holds the same lines
    written: list[str] = field(default_factory=list)  # an answer, perhaps empty, to each question
    companions: list[File] = field(default_factory=list)
    unmarked: list[File] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)  # of all its files

    @property
    def has_work(self) -> bool:
        return bool(self.code or self.answers or any(self.written))

    @property
    def remark(self) -> str:
        """Names every file that was handed in and not marked."""
        if not self.unmarked:
            return ""
        marked = dict.fromkeys(str(file.path) for file in (self.code, self.answers) if file)
        others = [
            f"{file.path} ({file.obstacle})" if file.obstacle else str(file.path)
            for file in self.unmarked
        ]
        before = f"Marked: {', '.join(marked)}. " if marked else ""
        return f"{before}Not marked: {listed(others, 50)}."

    def source(self) -> Source | Finding:
        if self.code is None:
            hint = f"Hand in {SOLUTION}, or a notebook, as a plain file."
            return Finding("missing", "No Python file or notebook was handed in.", hint)
        companions = {_unstamped(file): file.read() for file in self.companions}
        try:
            return read_source(self.code.name, self.code.read(), companions)
        except InputError as error:
            what = f"{self.code.name} cannot be read: {str(error).rstrip('.')}."
            return Finding("crash", what, "Hand in the file as your editor saves it.")

    def filled_in(self) -> Mapping[str, Any] | Finding:
        if self.answers is None:
            hint = "It is in your handout."
            return Finding("missing", f"{answers.FILE} was not handed in.", hint)
        return _sheet(self.answers)


def choose(
    label: str, files: Sequence[File], assignment: Assignment, named: File | None = None
) -> Submission:
    """With a file `named` as the code, the others are only its neighbours, and not handed in."""
    handed_out = _handed_out(assignment)
    own = [file for file in files if _unstamped(file).removeprefix(f"{label}_") not in handed_out]
    scripts = [named] if named else list(filter(is_code, own))
    documents = [file for file in own if file is not named and not is_code(file)]
    done = {file: _tasks_written(file, assignment.tasks) for file in scripts}
    sheets = {file: _answers_given(file) for file in filter(is_sheet, scripts + documents)}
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
    paths = [str(file.path) for file in files]
    return Submission(label, code, sheet, words, companions, unmarked, paths)


def _handed_out(assignment: Assignment) -> tuple[str, ...]:
    """The names of a handout's files that are not there to be worked in."""
    solvers = [name.rpartition("/")[2] for name in solver_files(assignment)]
    return (DATA, EXPERIMENT, COMPARISON, FILE, TASK_SHEET, *solvers)


def _written_answers(
    scripts: Sequence[File], documents: Sequence[File], questions: Sequence[Question]
) -> dict[File, list[str]]:
    texts = [file for file in documents if file.location and _PROSE.search(file.name)]
    return {
        file: written.read_written(_text(file), questions, in_code=file in scripts)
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
    return script.path.stem.endswith("solution") and _UNWRITTEN in _text(script)


def is_code(file: File) -> bool:
    return bool(file.location and _CODE.search(file.name))


def is_sheet(file: File) -> bool:
    if not (is_code(file) or (file.location and _YAML.search(file.name))):
        return False
    if file.name.endswith(FILE):
        return False
    named_so = not is_code(file) and "answer" in file.name.lower()
    return named_so or not _sheet(file).keys().isdisjoint({"student", *answers.KINDS})


def stated_id(file: File) -> str:
    """The id on its line `student:`, if it has one."""
    stated = _sheet(file).get("student") if is_sheet(file) else None
    return "" if stated is None or isinstance(stated, Finding) else str(stated)


def _sheet(file: File) -> Mapping[str, Any]:
    return _parsed_sheet(file, file.location.stat().st_mtime_ns if file.location else 0)


@lru_cache(maxsize=4096)  # dividing, crediting and choosing all consult each sheet
def _parsed_sheet(file: File, modified: int) -> Mapping[str, Any]:
    text = _text(file)
    if is_code(file):
        text = "".join(SHEET_OPENING.split(text)[1:][-1:]).partition('"""')[0]
    return answers.read_answers(text[:MAX_SHEET_LENGTH])


def _answers_given(file: File) -> int:
    values = [_sheet(file).get(name) for name in answers.KINDS]
    parts = [value.values() if isinstance(value, Mapping) else [value] for value in values]
    return sum(any(part is not None for part in each) for each in parts)


def _tasks_written(script: File, names: Collection[str]) -> int:
    blocks = re.split(r"^(?=\S)", _text(script), flags=re.MULTILINE)
    finished = [block for block in blocks if _UNWRITTEN not in block]
    return sum(any(block.startswith(f"def {name}(") for block in finished) for name in names)


def functions_in(script: File) -> set[str]:
    return set(re.findall(r"^def (\w+)", _text(script), flags=re.MULTILINE))


def _companions(code: File, files: Sequence[File]) -> list[File]:
    """The student's data, and the modules beside the code that it imports."""
    imports = re.findall(r"^[ \t]*(?:import|from) .*", _text(code), flags=re.MULTILINE)
    wanted = {DATA, *(f"{word}.py" for line in imports for word in re.findall(r"\w+", line))}
    beside = [file for file in files if file.path.parent == code.path.parent and file != code]
    return [file for file in beside if file.location and _unstamped(file) in wanted][:MAX_HELPERS]


def _unstamped(file: File) -> str:
    """Its name as the student had it, before a course page stamped it."""
    stamp = stamp_on(file.name)
    return file.name.removeprefix(f"{stamp.text}_") if stamp else file.name


def _text(file: File) -> str:
    """A file's text or, for a notebook, that of all its cells. It is searched, and never run."""
    content = file.read()
    text = content.decode("utf-16" if content[:2] == b"\xff\xfe" else "utf-8-sig", "replace")
    if ".ipynb" in file.name.lower():
        try:
            text = "\n\n".join("".join(cell["source"]) for cell in json.loads(text)["cells"])
        except (ValueError, KeyError, TypeError, RecursionError):
            return ""  # `read_source` says what is wrong with it
    return text.replace("\r\n", "\n")
