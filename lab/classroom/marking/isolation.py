"""Runs a student's functions in a child process, and brings back plain values."""

import json
import signal
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, NamedTuple, Protocol

from pydantic import Field

from lab.classroom.child.confine import MAX_FILE_MB
from lab.classroom.child.values import pack, printable, unpack
from lab.classroom.marking.fence import Fence, MachineError, check_temporary_disk
from lab.classroom.marking.process import Session, run_child
from lab.classroom.marking.source import Source
from lab.classroom.marking.statements import Statement, needed_for
from lab.core.options import Count, Positive, Strict

TIMEOUT, DIED = "Timeout", "Died"
CLOCK_FACTOR = 3  # waiting uses no processor time, so it has a limit of its own
IMPORT_FACTOR = 10  # importing a large library is slow, and no fault of the student's
MAX_FATAL_STATEMENTS = 3  # after these, only plain definitions are run


class Limits(Strict):
    seconds: Annotated[Positive, Field(le=600)] = 2  # of processor time, for each call
    memory_mb: Annotated[Count, Field(ge=512, le=1 << 20)] = 2048
    output_mb: Positive = 10  # for each call

    def timed(self, step: dict[str, Any], factor: int = 1) -> dict[str, Any]:
        seconds = self.seconds * factor
        return step | {"seconds": seconds, "clock_seconds": seconds * CLOCK_FACTOR}


@dataclass(frozen=True)
class Probe:
    """One call of a student's function."""

    label: str  # completes "On ..."
    inputs: dict[str, Any]
    purpose: str = ""  # for a diagnosis that reads some inputs differently from others
    may_refuse: bool = False  # a careful student might reject this input on purpose
    steps: int = 0  # for a generator, the most values to ask of it
    until_at_rest: bool = False  # and no more once they are an eigenvector of S
    by_name: Sequence[str] = ()  # the inputs to pass as keywords
    watch: Sequence[str] = ()  # library routines whose use is reported
    spoil: int = 0  # see `Watcher`, for this and the next
    flip: bool = False
    seed: int = 0  # for any random numbers that the function draws

    def packed(self) -> dict[str, Any]:
        return vars(self) | {"inputs": {name: pack(each) for name, each in self.inputs.items()}}

    @classmethod
    def unpacked(cls, sent: Mapping[str, Any]) -> "Probe":
        inputs = {name: unpack(each) for name, each in sent["inputs"].items()}
        return cls(**{**sent, "inputs": inputs})


@dataclass(frozen=True)
class Reply:
    value: Any = None  # from a generator, one for each step
    iterated: bool = False
    ended: bool = False  # the generator stopped by itself
    stray: Sequence[Any] = ()  # holds the value that came when a vector was due, if one did
    changed: Mapping[str, Any] = field(default_factory=dict)  # what arguments became
    used: str = ""  # the first watched routine that it called
    absent: bool = False
    error: str = ""
    message: str = ""
    line: int = 0  # of the error, or else of the watched call

    def packed(self) -> dict[str, Any]:
        """The parts by which two replies are compared."""
        changed = dict.fromkeys(self.changed)
        flags = {"iterated": self.iterated, "ended": self.ended, "error": self.error}
        return {"value": pack(self.value), "changed": changed, **flags}

    @classmethod
    def unpacked(cls, sent: Mapping[str, Any]) -> "Reply":
        used, used_at = sent.get("used", ("", 0))
        value, iterated = unpack(sent.get("value")), bool(sent.get("iterated"))
        if iterated:
            iter(value)  # anything that holds no steps is refused here
        return cls(
            value,
            iterated,
            bool(sent.get("ended")),
            [unpack(each) for each in sent.get("stray", ())],
            {printable(name): unpack(each) for name, each in dict(sent.get("changed", {})).items()},
            printable(used),
            bool(sent.get("absent")),
            printable(sent.get("error", "")),
            printable(sent.get("message", "")),
            int(sent.get("line", used_at)),
        )


class Target(NamedTuple):
    function: str
    wrong_version: int | None = None  # its place among the function's named mistakes


@dataclass
class Transcript:
    loading: dict[Statement, Reply] = field(default_factory=dict)  # the statements that failed
    replies: dict[Target, list[Reply]] = field(default_factory=dict)  # cut short by a fatal call


class Runs(Protocol):
    """Whatever calls a student's functions: a child process, or a notebook's own kernel."""

    def run(
        self,
        source: Source,
        probes: Mapping[Target, Sequence[Probe]],
        stand_ins: Mapping[str, str] | None = None,
    ) -> Transcript: ...


@dataclass(frozen=True)
class Isolation:
    limits: Limits
    fence: Fence

    def run(
        self,
        source: Source,
        probes: Mapping[Target, Sequence[Probe]],
        stand_ins: Mapping[str, str] | None = None,
    ) -> Transcript:
        """Call each function on its probes. After a fatal step, a new process does what is left."""
        functions = {target.function for target in probes}
        statements = source.statements
        if source.has_scratch:
            statements = needed_for(functions, statements)
        swaps = [
            self.limits.timed({"stand_in": name, "source": code}, IMPORT_FACTOR)
            for name, code in (stand_ins or {}).items()
        ]
        transcript, waiting, fatal_statements = Transcript(), list(probes), 0
        while waiting:
            loads = [self._load(statement) for statement in statements]
            calls = [self._call(target, probe) for target in waiting for probe in probes[target]]
            replies = self._take(source, sorted(functions), [*loads, *swaps, *calls])
            for statement, reply in zip(statements, replies, strict=False):
                if reply.error:
                    transcript.loading[statement] = replace(
                        reply, line=reply.line or statement.line
                    )
            if len(replies) <= len(loads) and replies[-1].error in (TIMEOUT, DIED):
                fatal_statements += 1
                statements = _survivors(statements, len(replies) - 1, fatal_statements)
                continue
            answers = replies[len(loads) + len(swaps) :] or replies[-1:]
            while answers:
                count = len(probes[waiting[0]])
                transcript.replies[waiting.pop(0)], answers = answers[:count], answers[count:]
        return transcript

    def _load(self, statement: Statement) -> dict[str, Any]:
        loads_a_library = statement.imports or "lab" in statement.uses  # the lab loads on first use
        factor = IMPORT_FACTOR if loads_a_library else 1
        return self.limits.timed({"statement": statement.place}, factor)

    def _call(self, target: Target, probe: Probe) -> dict[str, Any]:
        return self.limits.timed(probe.packed() | target._asdict())

    def _take(
        self, source: Source, functions: list[str], steps: list[dict[str, Any]]
    ) -> list[Reply]:
        """A reply for each step, up to and with the first fatal one."""
        request = {
            "source": source.runnable,
            "functions": functions,
            "steps": steps,
            "output_mb": self.limits.output_mb,
            "fence": self.fence.rules() | {"memory_mb": self.limits.memory_mb},
        }
        session = run_child(request, source.companions, self.fence)
        if _was_killed(session):
            # By the system or a person, most likely. Only the code itself would repeat the spot.
            first, session = session, run_child(request, source.companions, self.fence)
            if _was_killed(session) and len(session.reports) != len(first.reports):
                raise MachineError("Something keeps killing the process that runs the code.")
        replies = [_read(report) for report in session.reports]
        if len(replies) < len(steps):
            replies.append(self._death(session))
        self._rule_out_the_machine(replies)
        return replies

    def _death(self, session: Session) -> Reply:
        if session.timed_out:
            return Reply(error=TIMEOUT, message=f"{self.limits.seconds:g} s", line=session.line)
        return Reply(error=DIED, message=f"status {session.status}", line=session.line)

    def _rule_out_the_machine(self, replies: list[Reply]) -> None:
        """The child's word is not taken for it: a student could then stop the whole marking."""
        errors = {reply.error for reply in replies}
        if errors & {"OSError", DIED}:
            check_temporary_disk(MAX_FILE_MB)
        if errors & {"MemoryError", "ImportError", DIED} and sys.platform == "linux":
            import resource

            allowed = resource.getrlimit(resource.RLIMIT_AS)[1]
            if 0 <= allowed < self.limits.memory_mb << 20:
                raise MachineError(
                    f"`ulimit -v` allows {allowed >> 20:,} MB, and the assignment's limits promise "
                    f"the code {self.limits.memory_mb:,} MB. Lift the one, or lower the other."
                )


def _survivors(statements: list[Statement], fatal: int, deaths: int) -> list[Statement]:
    later = statements[fatal + 1 :]
    if deaths >= MAX_FATAL_STATEMENTS:
        later = [each for each in later if each.only_defines]
    return statements[:fatal] + later if deaths < 4 * MAX_FATAL_STATEMENTS else []


def _was_killed(session: Session) -> bool:
    if sys.platform == "win32" or session.timed_out or session.status is None:
        return False
    return -session.status in (signal.SIGKILL, signal.SIGTERM, signal.SIGBUS)


def _read(report: str) -> Reply:
    """The student's code could have written this line, so nothing in it is trusted."""
    try:
        return Reply.unpacked(dict(json.loads(report)))
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
        return Reply(error="Refused", message="wrote into the checker's own channel")
