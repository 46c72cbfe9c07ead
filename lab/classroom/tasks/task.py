"""What a task is, once its functions have been run: inputs, with what each version made of them.

A task holds results and not code, so a handout can check against one without the worked source.
"""

import base64
import json
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from lab.classroom.child.values import as_numbers
from lab.classroom.marking.findings import Finding, written
from lab.classroom.marking.isolation import Probe, Reply
from lab.core.arrays import Array

INPUT_DIGITS = 10  # enough for a pasted example to behave as the probe did
WITHIN = 1e-5  # single precision passes
MAX_RECORD_BYTES = 20 << 20


@dataclass(frozen=True)
class Case:
    probe: Probe
    right: Reply
    wrong: Sequence[Reply] = ()  # for each named mistake

    def packed(self) -> list[dict[str, Any]]:
        return [part.packed() for part in (self.probe, self.right, *self.wrong)]  # type: ignore[attr-defined]

    @classmethod
    def unpacked(cls, sent: Sequence[Mapping[str, Any]]) -> "Case":
        right, *wrong = map(Reply.unpacked, sent[1:])
        return cls(Probe.unpacked(sent[0]), right, wrong)


@dataclass(frozen=True)
class Trial:
    """A case, with what the student's function made of it."""

    case: Case
    reply: Reply

    def __getitem__(self, name: str) -> Array:
        return np.asarray(self.probe.inputs[name])

    @property
    def probe(self) -> Probe:
        return self.case.probe

    @property
    def got(self) -> Array:
        """The result as numbers, or NaN. A row or a column counts as a plain vector."""
        numbers = as_numbers(self.reply.value)
        return np.squeeze(np.nan if numbers is None else numbers)

    @property
    def size(self) -> int:
        return sum(np.size(each) for each in map(as_numbers, self.probe.inputs.values()))

    def inputs_shown(self) -> str:
        lines = [written(name, value, INPUT_DIGITS) for name, value in self.probe.inputs.items()]
        return "\n".join([f"On {self.probe.label}:", *lines])

    def example(self) -> str:
        yours, right = written("yours", self.reply.value), written("right", self.case.right.value)
        return "\n".join([self.inputs_shown(), "you gave", yours, "and it should be", right])


@dataclass(frozen=True)
class Mistake:
    tag: str
    feedback: str  # what is wrong and then, after a blank line, a hint
    share: float
    any_size: bool = False

    @property
    def what(self) -> str:
        return " ".join(self.feedback.partition("\n\n")[0].split())

    @property
    def hint(self) -> str:
        return " ".join(self.feedback.partition("\n\n")[2].split())


type Diagnosis = Callable[[list[Trial]], list[Finding]]


@dataclass(frozen=True)
class Task:
    name: str
    signature: str
    description: str  # the worked function's docstring
    is_generator: bool
    cases: Sequence[Case]
    mistakes: Sequence[Mistake] = ()
    given: Sequence[str] = ()  # statements that the starter begins with
    has_free_sign: bool = False  # as an eigenvector has

    # Only the key has these.
    unseen: Sequence[Case] = ()  # to catch results that were pasted from a self-check
    worked: Sequence[str] = ()  # the statements of the solution
    companions: Mapping[str, bytes] = field(default_factory=dict)  # the files that it uses

    # The assignment's file sets these.
    within: float = WITHIN
    either_sign: bool | None = None
    forbid: Sequence[str] = ()

    # Only a built-in task has these, since they are code, or belong with it.
    is_built_in: bool = False
    diagnose: Diagnosis | None = None  # for wrong results that fit no named mistake
    explain_crash: Diagnosis | None = None  # where some of the trials raised an error
    catch_all: str = ""  # the tag for any other wrong result
    hint: str = "Work through this input by hand, and print each stage of your code beside it."

    @property
    def takes_any_route(self) -> bool:
        """Whether its steps are judged by where they lead, and not against the worked ones."""
        return self.cases[0].probe.until_at_rest

    def for_students(self) -> "Task":
        return replace(self, unseen=(), worked=(), companions={})

    def recorded(self) -> str:
        """As one word of text, which goes into the assignment's file."""
        plain = ("name", "signature", "description", "is_generator", "has_free_sign")
        record = {name: getattr(self, name) for name in (*plain, "given", "worked")} | {
            "cases": [case.packed() for case in self.cases],
            "unseen": [case.packed() for case in self.unseen],
            "mistakes": [asdict(mistake) for mistake in self.mistakes],
            "companions": {name: each.decode("latin-1") for name, each in self.companions.items()},
        }
        return base64.b64encode(zlib.compress(json.dumps(record).encode(), 9)).decode()

    @classmethod
    def from_record(cls, text: str) -> "Task":
        """Raises ValueError if the record is damaged."""
        try:
            compressed = base64.b64decode(text)
            record = json.loads(zlib.decompressobj().decompress(compressed, MAX_RECORD_BYTES))
            companions = record["companions"].items()
            record |= {
                "cases": [Case.unpacked(case) for case in record["cases"]],
                "unseen": [Case.unpacked(case) for case in record["unseen"]],
                "mistakes": [Mistake(**mistake) for mistake in record["mistakes"]],
                "companions": {name: each.encode("latin-1") for name, each in companions},
            }
            return cls(**record)
        except (zlib.error, TypeError, KeyError) as error:
            raise ValueError(str(error)) from None


def smallest(trials: Sequence[Trial]) -> Trial:
    """The one to show. Among those of one size, the first is the easiest to read."""
    return min(trials, key=lambda trial: trial.size)


def divisor_name(ddof: int) -> str:
    return f"n − {ddof}" if ddof else "n"
