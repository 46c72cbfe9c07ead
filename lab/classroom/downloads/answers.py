"""Marks answers.yaml against the key. No feedback here may state a right answer."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np

from lab.classroom.assignment import Assignment
from lab.classroom.marking.findings import Finding, Mark
from lab.classroom.setting.key import Record
from lab.classroom.tasks.task import divisor_name
from lab.core.arrays import Array
from lab.core.directions import angle_between, heading_degrees
from lab.core.errors import InputError
from lab.core.variances import to_correlations
from lab.experiment.document import parse_value

FILE = "answers.yaml"
NEARLY = 10  # tolerances: an answer this close was probably rounded
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_FRACTION = rf"{_NUMBER}(?:/{_NUMBER})?"
_DECORATION = re.compile(r"np\.\w+|array|[()\[\]°\ufffd]|deg(ree)?s?|steps?|度")


@dataclass(frozen=True)
class Kind:
    prompt: str
    within: float
    unit: str  # of `within`
    distance: Callable[[Array, Array], Any]  # given, right: one value for each part that is marked
    hint: str


def _eigenvalue_errors(given: Array, right: Array) -> Array:
    # An eigenvalue of zero, as with a repeated column, comes out as rounding noise.
    return np.asarray(np.abs(np.sort(given)[::-1] - right) / np.maximum(right, 1e-12 * right[0]))


KINDS = {
    "angle_deg": Kind(
        "The angle of PC1 in degrees, anticlockwise from the x axis",
        0.02,
        "°",
        lambda given, right: np.abs((given - right + 90) % 180 - 90),
        "Draw a line at your angle through the mean of your data. Does it follow the long axis?",
    ),
    "component": Kind(
        "PC1, as a list with an entry for each variable; either sign",
        2e-3,
        " rad",
        angle_between,
        "Check your vector: S @ v should be v times the largest eigenvalue.",
    ),
    "eigenvalues": Kind(
        "All eigenvalues of the covariance matrix with divisor {divisor}, as a list",
        1e-3,
        ", as a fraction of each",
        _eigenvalue_errors,
        "They should add up to the sum of your variables' variances.",
    ),
    "steps": Kind(
        "The steps until each solver agrees with the SVD: the column steps_to_agree of "
        "summary.csv, and not the column steps",
        1,
        "",
        lambda given, right: np.abs(given - right),
        "Run your own experiment.yaml unchanged, and read steps_to_agree in summary.csv. The "
        "terminal's `steps` is larger: a solver runs on after it first agrees.",
    ),
    "predicted_rate": Kind(
        "The factor by which theory says that each solver's error shrinks in a step",
        2e-3,
        "",
        lambda given, right: np.abs(given - right),
        "Each solver's docstring gives its rate in terms of the eigenvalues.",
    ),
}


def tolerance(assignment: Assignment, name: str) -> float:
    within = assignment.asked[name].within
    return KINDS[name].within if within is None else within


def prompt(assignment: Assignment, name: str) -> str:
    question = KINDS[name].prompt.format(divisor=divisor_name(assignment.ddof))
    return f"{question} (within {tolerance(assignment, name):g}{KINDS[name].unit})."


def read_answers(text: str) -> dict[str, Any]:
    """The entries one by one, so that a slip in one costs only that: its value is a `Finding`."""
    text = unicodedata.normalize("NFKC", text).expandtabs(2).replace("```", "#")
    text = re.sub(r"^( *\w+) *:(?=\S)", r"\1: ", "\n".join(text.splitlines()), flags=re.MULTILINE)
    # An id that has lost its quotes is still text: as a number, 007 would be student 7.
    text = re.sub(r"^student: +(\d[\w.+-]*) *(#.*)?$", r'student: "\1"', text, flags=re.MULTILINE)
    with suppress(InputError):
        if isinstance(whole := parse_value(text, FILE), dict):
            return whole

    given: dict[str, Any] = {}
    starts = list(re.finditer(rf"^(student|{'|'.join(KINDS)})\b", text, flags=re.MULTILINE))[:50]
    for start, following in zip_longest(starts, starts[1:]):
        name, line = start[1], text.count("\n", 0, start.start()) + 1
        try:
            value = parse_value(text[start.start() : following and following.start()], FILE)[name]
        except (InputError, TypeError, KeyError):
            hint = "Write `name: value`, close every bracket, and indent the solvers' lines alike."
            value = Finding(
                "crash", f"{name}, from line {line} of {FILE}, is not valid YAML.", hint
            )
        if given.get(name) is not None and value not in (None, given[name]):
            value = Finding("crash", f"{FILE} gives {name} twice.", "Keep one.")
        given[name] = given.get(name) if value is None else value
    return given


def numbers_in(value: Any, count: int) -> Array | None:
    """`count` numbers as a student types them: 37°, 0,87, 13/15, or pasted from NumPy."""
    if isinstance(value, Mapping) or len(text := str(value)) > 10_000:
        return None
    text = _DECORATION.sub(" ", text.replace("−", "-"))
    text = re.sub(r" *[/⁄] *", "/", text)
    for reading in (text, re.sub(r"(?<=\d),(?=\d)", ".", text)):
        words = re.findall(r"[^\s,;'、]+", reading)
        if len(words) == count and all(re.fullmatch(_FRACTION, word) for word in words):
            return np.array([np.divide.reduce([*map(float, word.split("/"))]) for word in words])
    return None


@np.errstate(all="ignore")
def mark_answers(
    assignment: Assignment, record: Record | None, given: Mapping[str, Any] | Finding
) -> list[Mark]:
    """`given` is the file's content, or else what kept it from being read."""

    def findings(name: str) -> list[Finding]:
        if isinstance(given, Finding):
            return [given]
        if record is None:
            hint = f"Restore the line `student:` of {FILE}, or ask your lecturer."
            return [Finding("missing", "It is not clear whose answers these are.", hint)]
        if isinstance(entry := given.get(name), Finding):
            return [entry]
        return _judge(assignment, record, name, entry)

    asked = assignment.asked
    return [Mark(name, asked[name].points, findings(name), from_key=True) for name in asked]


def _judge(assignment: Assignment, record: Record, name: str, given: Any) -> list[Finding]:
    kind, right, within = KINDS[name], record.answers[name], tolerance(assignment, name) + 1e-12
    parts = {name: (given, right)}
    if isinstance(right, dict):
        typed = _by_solver(given, list(right))
        parts = {f"{name} of {label}": (typed.get(label), right[label]) for label in right}

    faults, lost = [], 0.0
    for part, (value, expected) in parts.items():
        expected = np.atleast_1d(expected)
        numbers = numbers_in(value, len(expected))
        if value is None or not str(value).strip("[] "):
            faults.append(("missing", f"{part} is not filled in."))
        elif numbers is None:
            wanted = f"{len(expected)} numbers" if len(expected) > 1 else "one number"
            faults.append(("unknown", f"{part} should be {wanted}, but is {str(value)[:60]!r}."))
        elif (off := ~(np.atleast_1d(kind.distance(numbers, expected)) <= within)).any():
            for tag, cause, lookalike in _slips(assignment, record, name):
                if np.all(kind.distance(numbers, np.atleast_1d(lookalike)) <= within):
                    return [Finding(tag, f"Your answer for {name} {cause}.", kind.hint)]
            fault = "is not right for your data."
            if np.all(kind.distance(numbers, expected) <= NEARLY * within) and name != "steps":
                fault = "is close, but not close enough. Did you round too much?"
            faults.append(("unknown", f"For {part} you gave {value}, which {fault}"))
            lost -= 1 - off.mean()
    if not faults:
        return []
    tag = "missing" if all(tag == "missing" for tag, _ in faults) else "unknown"
    what = " ".join(sentence for _, sentence in faults)
    return [Finding(tag, what, kind.hint, extent=(lost + len(faults)) / len(parts))]


def _by_solver(given: Any, labels: list[str]) -> Mapping[str, Any]:
    """A plain list of numbers is taken in the order of the answer sheet."""
    if isinstance(given, Mapping):
        return given
    numbers = numbers_in(given, len(labels))
    if numbers is None:
        return {}
    return {label: f"{number:g}" for label, number in zip(labels, numbers, strict=True)}


def _slips(assignment: Assignment, record: Record, name: str) -> Iterator[tuple[str, str, Any]]:
    """What the usual mistakes would make of this student's data."""
    n, ddof = record.rows or assignment.data.n or 0, assignment.ddof
    S, mean = np.array(record.covariance), np.array(record.mean)
    raw = S + np.outer(mean, mean) * n / (n - ddof)
    uncentred, standardised = "is that of data that was not centred", "is that of standardised data"
    if name == "eigenvalues":
        for tag, cause, matrix in (
            (
                "wrong_divisor",
                f"uses divisor {divisor_name(1 - ddof)}",
                S * (n - ddof) / (n - 1 + ddof),
            ),
            ("wrong_divisor", "uses sums of squares with no divisor", S * (n - ddof)),
            ("no_centring", uncentred, raw),
            ("standardised", standardised, to_correlations(S)),
        ):
            yield tag, cause, np.linalg.eigvalsh(matrix)[::-1]
    elif name in ("angle_deg", "component"):
        for tag, cause, vector in (
            ("smallest_component", "is that of the last component", np.linalg.eigh(S)[1][:, 0]),
            ("no_centring", uncentred, np.linalg.eigh(raw)[1][:, -1]),
            ("standardised", standardised, np.linalg.eigh(to_correlations(S))[1][:, -1]),
        ):
            yield tag, cause, heading_degrees(vector) if name == "angle_deg" else vector
    if name == "angle_deg":
        for radians in np.radians(record.answers[name] + np.array([0, -180, 180, -360])):
            yield "wrong_unit", "is in radians, and should be in degrees", radians
