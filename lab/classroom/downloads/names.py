"""The parts of a file's name: a course page's stamp, the words that say whose it is, the rest."""

import re
from dataclasses import dataclass

_MOODLE = re.compile(r"(?P<name>.*?)_(?P<participant>\d+)_assignsubmission_[a-z]+")
_CANVAS = re.compile(r"(?P<name>[^_]*)(?:_LATE|_late)?_(?P<user>\d+)_(?:\d{4,}(?=_)|text|link)")
_ANONYMOUS = re.compile(r"(?:LATE_|late_)?(?P<name>anon)(?:_LATE)?_(?P<code>[^\W_]+)_\d+(?=_)")
_ENDING = re.compile(
    r"(\.(?:py|ipynb|ya?ml|md|pdf|docx?|html|csv|zip))?(\.txt|\.json)?$", re.IGNORECASE
)
_ROLE_OR_COPY = re.compile(
    r"(?<![a-z])(solution|answer|question|data|experiment|assignment|task)s?(?![a-z])(-\d$)?"
    r"|\(\d+\)$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Stamp:
    """What Canvas or Moodle puts before a file's own name. A student cannot change it."""

    text: str
    name: str
    participant: str = ""  # Moodle's number for the student, in this assignment only
    user: str = ""  # Canvas's number for the student
    code: str = ""  # Canvas's stand-in for both, under anonymous marking

    @property
    def owner(self) -> str:
        """The part that all of one student's files share."""
        return f"{self.name}_{self.participant}{self.user}{self.code}"

    @property
    def id(self) -> str:
        """As that system's export of grades gives it."""
        return f"Participant {self.participant}" if self.participant else self.user


def stamp_on(name: str) -> Stamp | None:
    match = _MOODLE.match(name) or _ANONYMOUS.match(name) or _CANVAS.match(name)
    return match and Stamp(match[0], **match.groupdict())


def unstamped(name: str) -> str:
    """The name as the student had it."""
    stamp = stamp_on(name)
    return name.removeprefix(stamp.text).removeprefix("_") if stamp else name


def stem(name: str) -> str:
    return _ENDING.sub("", name, count=1)


def bare(name: str) -> str:
    """What may say whose it is: `007` of `007_solution (1).py`, and nothing of `answers.yaml`."""
    return _ROLE_OR_COPY.sub("", stem(name)).strip(" _-.")
