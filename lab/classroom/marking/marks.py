"""Marks the functions of one file. The child only runs them: every judgement is made here."""

import hashlib
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches

import numpy as np

from lab.classroom.marking.child import WALL_CLOCK_FACTOR
from lab.classroom.marking.course import Course
from lab.classroom.marking.findings import ALREADY_COUNTED, Finding, credit, written
from lab.classroom.marking.isolation import DIED, TIMEOUT, Limits, Probe, Reply, run_isolated
from lab.classroom.marking.source import Source
from lab.classroom.marking.task import INPUT_DIGITS, Task, Trial, all_tasks, extent, matches
from lab.core.directions import angle_between

UNCLEAN_LOAD = 0.1  # what each task loses when the file cannot be imported as it stands
_NOT_THE_STUDENTS_FAULT = ("FileNotFoundError", "PermissionError", "ModuleNotFoundError")
_DELIBERATE = ("AssertionError", "ValueError")
_CRASH_HINTS = {
    "SystemExit": "Remove the call of exit(). Return the result, and leave the rest to the caller.",
    "Refused": "Take the inputs from the arguments and return the result. Print sparingly.",
    "MemoryError": "That is past the memory limit. Look for an array or list that keeps growing.",
    "ModuleNotFoundError": "That library is not installed here. NumPy is all that you need.",
    "PermissionError": "Everything that the function needs is in its arguments.",
}


@dataclass(frozen=True)
class Mark:
    name: str
    points: float
    findings: Sequence[Finding] = ()
    note: str = ""
    from_key: bool = False

    @property
    def score(self) -> float:
        # Rounded down, so that a mistake can never round back up to full marks.
        earned = self.points * credit(self.findings)
        return math.floor(earned * 100 + 1e-6) / 100 if self.findings else self.points

    @property
    def tags(self) -> list[str]:
        return list(dict.fromkeys(finding.tag for finding in self.findings))

    @property
    def text(self) -> str:
        parts = [finding.text for finding in self.findings] or ["Correct."]
        return "\n\n".join(filter(None, [*parts, self.note]))


@dataclass(frozen=True)
class CodeMarks:
    marks: list[Mark]
    notes: list[str] = field(default_factory=list)
    race: Trial | None = None  # `iterate` on the problem that the feedback plots


def mark_code(
    source: Source,
    points: Mapping[str, float],
    ddof: int,
    limits: Limits,
    seed: int | None = None,
    race: Probe | None = None,
) -> CodeMarks:
    """By default the file is the seed: marks repeat, but pasting in answers moves the probes."""
    if seed is None:
        seed = int.from_bytes(hashlib.sha256(source.text.encode(errors="replace")).digest()[:8])
    tasks = {name: task for name, task in all_tasks().items() if name in points}
    probes = {
        name: task.probes(np.random.default_rng([seed, task.order])) for name, task in tasks.items()
    }
    calls = {
        name: [*each, race] if race and name == "iterate" else each for name, each in probes.items()
    }
    transcript = run_isolated(source, calls, limits)

    def trials(name: str, replies: Sequence[Reply]) -> list[Trial]:
        return list(map(Trial, probes[name], replies))

    marks: dict[str, Mark] = {}
    raced = transcript.replies.get("iterate", [])[len(probes.get("iterate", ())) :]
    for name, task in tasks.items():
        findings = _examine(task, trials(name, transcript.replies[name]), source, ddof)
        mark = Mark(name, points[name], findings)
        if findings and (faulty := _faulty_helpers(marks, source)):
            # A mistake costs once: try again with right versions of the functions it builds on.
            stand_ins = {helper: tasks[helper].worked_solution(ddof) for helper in faulty}
            replies = run_isolated(source, {name: probes[name]}, limits, stand_ins).replies[name]
            own = _examine(task, trials(name, replies), source, ddof)
            if credit(own) > credit(findings):
                note = f"It is marked with a right {' and '.join(faulty)} in place of yours."
                mark = Mark(name, points[name], own, note)
        marks[name] = mark

    notes, loading = _loading_faults(source, transcript.loading, tasks)
    if not any({"crash", "timeout", "missing"} & set(mark.tags) for mark in marks.values()):
        marks = {n: replace(m, findings=[*m.findings, *loading]) for n, m in marks.items()}
    shown = Trial(race, raced[0]) if race and raced and raced[0].iterated else None
    if shown and not (_fits(shown) and shown.got.size):
        shown = None
    return CodeMarks(list(marks.values()), notes, shown)


def _faulty_helpers(earlier: Mapping[str, Mark], source: Source) -> list[str]:
    return [
        helper
        for helper, mark in earlier.items()
        if mark.findings and re.search(rf"(?<!def )\b{helper}\(", source.text)
    ]


def _examine(task: Task, trials: list[Trial], source: Source, ddof: int) -> list[Finding]:
    if unwritten := _unwritten(task, trials, source):
        return [unwritten]
    with np.errstate(all="ignore"):  # a student's numbers may be anything
        trials = [_forgive_late_error(trial) for trial in trials]
        failed = [trial for trial in trials if trial.reply.error]
        ran = [trial for trial in trials if not trial.reply.error]
        if all(t.probe.may_refuse and t.reply.error in _DELIBERATE for t in failed):
            failed = []
        findings = []
        if unusable := [trial for trial in ran if not _fits(trial)]:
            findings.append(_unusable(unusable[0]))
        elif ran:
            findings += task.diagnose(ran, ddof)
    if failed:
        fatal = failed[-1].reply.error in (TIMEOUT, DIED)
        share = 1 if fatal else extent(len(failed), len(trials))
        causes = task.explain_crash(failed) if task.explain_crash and not fatal else []
        if causes and not any(finding.tag == "unknown" for finding in findings):
            share = ALREADY_COUNTED
        findings += [_failure(failed[-1 if fatal else 0], source, share), *causes]
    if changed := next((trial for trial in ran if trial.reply.changed), None):
        findings.append(_mutation(changed))
    return findings


def _mutation(trial: Trial) -> Finding:
    changed = trial.reply.changed
    after = {n: changed[place] for place, n in enumerate(trial.probe.inputs) if place in changed}
    what = f"Your function changes the caller's {' and '.join(after)}."
    hint = "`-=`, `/=` and `a[i] = ...` write into the array itself. `a = a - b` makes a new one."
    lines = [trial.example(), "after the call, the caller has"]
    for name, values in after.items():
        if values is not None:
            slight = "  # only the last digits differ" * matches(values, trial[name], 1e-9)
            lines.append(written(name, values, INPUT_DIGITS) + slight)
    return Finding("mutates_input", what, hint, "\n".join(lines))


def _fits(trial: Trial) -> bool:
    value = trial.reply.value
    if value is None or trial.reply.kind:
        return False
    return not trial.reply.iterated or (
        trial.probe.steps > 0 and value.shape[1:] == trial["w"].shape
    )


def _forgive_late_error(trial: Trial) -> Trial:
    """A singular system or a zero residual is natural once an iteration is on a component."""
    if trial.reply.error and trial.reply.iterated and _fits(trial):
        ended = Trial(trial.probe, replace(trial.reply, error="", ended=True))
        course = Course(ended)
        if angle_between(course.path[-1], course.axes).min() < 1e-6:
            return ended
    return trial


def _unwritten(task: Task, trials: list[Trial], source: Source) -> Finding | None:
    first = trials[0].reply
    if first.absent:
        for fault in source.faults:
            if task.name in fault.functions or not fault.functions:
                what = f"Python cannot read your file: SyntaxError, {fault.message}."
                hint = "Look at that line and the one before it. Run the file to see the error."
                return Finding("crash", what, hint, source.quote(fault.line))
        others = set(source.functions) - set(all_tasks())
        hint = f"Write `def {task.signature}:` at the top level of the file, with no indent."
        if near := get_close_matches(task.name, others, n=1):
            hint = f"You have {near[0]!r}. The name must be exactly {task.name!r}."
        return Finding("missing", f"Your file defines no function {task.signature}.", hint)
    if all(trial.reply.error == "NotImplementedError" for trial in trials):
        return Finding("missing", "This function is not written yet.", "Its docstring says how.")
    if all(t.reply.kind == "None" and not (t.reply.iterated or t.reply.changed) for t in trials):
        ending = "yield" if trials[0].probe.steps else "return"
        return Finding("missing", "Your function returns nothing.", f"It needs a `{ending}`.")
    return None


def _unusable(trial: Trial) -> Finding:
    verb, wanted = ("yields", "vector") if trial.probe.steps else ("returns", "array")
    what = f"Your function {verb} {trial.reply.kind or 'something else'}, not one real {wanted}."
    hint = "Hand back only what the task asks for, as a NumPy array or a list of numbers."
    tag = "missing" if trial.reply.kind == "None" else "unknown"
    return Finding(tag, what, hint, trial.example())


def _failure(trial: Trial, source: Source, share: float) -> Finding:
    tag, what, hint = _describe(trial.reply)
    example = "\n".join(filter(None, [source.quote(trial.reply.line), trial.example()]))
    return Finding(tag, f"Your function {what}", hint, example, share)


def _describe(reply: Reply) -> tuple[str, str, str]:
    if reply.error == TIMEOUT:
        return (
            "timeout",
            f"was stopped at the time limit: {reply.message} of computing, or "
            f"{WALL_CLOCK_FACTOR} times that of waiting.",
            "Look for a loop whose condition never changes, or that never reaches its `yield`.",
        )
    if reply.error == DIED:
        return "crash", f"ended Python itself ({reply.message}).", _CRASH_HINTS["SystemExit"]
    what = {"Refused": f"{reply.message}.", "SystemExit": "called exit()."}.get(
        reply.error, f"raised {reply.error}: {reply.message}".rstrip(": ")
    )
    return "crash", what, _CRASH_HINTS.get(reply.error, "Run it yourself, and read the traceback.")


def _loading_faults(
    source: Source, failures: list[Reply], tasks: Mapping[str, Task]
) -> tuple[list[str], list[Finding]]:
    """Notes on what went wrong outside the functions, and the first of it as a finding."""
    faults = [
        ("crash", f"has a syntax error: {fault.message}.", fault.line)
        for fault in source.faults
        if not tasks.keys() & fault.functions
    ]
    charged = len(faults)
    faults += [(*_describe(reply)[:2], reply.line) for reply in failures]
    # Without the student's own data files and libraries, one failure leads to the next.
    if failures and failures[0].error not in _NOT_THE_STUDENTS_FAULT:
        charged = len(faults)
    notes = [
        f"Outside the marked functions, your file {what} ({source.quote(line)})"
        for _, what, line in faults[:3]
    ]
    if not charged:
        return notes, []
    hint = 'The file must import cleanly. Put trial runs under `if __name__ == "__main__":`.'
    return notes, [Finding(faults[0][0], notes[0], hint, extent=UNCLEAN_LOAD)]
