"""Findings on code that did not run as it should: unwritten, failing, or changing its input."""

from collections.abc import Collection, Mapping
from difflib import get_close_matches

from lab.classroom.child.values import as_numbers
from lab.classroom.marking.findings import Finding, written
from lab.classroom.marking.isolation import CLOCK_FACTOR, DIED, TIMEOUT, Reply
from lab.classroom.marking.source import Source
from lab.classroom.marking.statements import Statement
from lab.classroom.tasks.comparing import Comparison
from lab.classroom.tasks.task import INPUT_DIGITS, Task, Trial

UNCLEAN_LOAD = 0.1  # what each task loses when a script cannot be imported as it stands
_NOT_THE_STUDENTS_FAULT = ("FileNotFoundError", "PermissionError", "ModuleNotFoundError")
_CRASH_HINTS = {
    "SystemExit": "Remove the call of exit(). Return the result, and leave the rest to the caller.",
    "Refused": "Take the inputs from the arguments and return the result. Print sparingly.",
    "MemoryError": "That is past the memory limit. Look for an array or list that keeps growing.",
    "ModuleNotFoundError": "That library is not installed here. NumPy is all that you need.",
    "PermissionError": "The checker keeps your code to its own folder, with no other programs and "
    "no network. Everything that the function needs is in its arguments.",
}

type Loading = Mapping[Statement, Reply]  # the top-level statements that failed


def unwritten(task: Task, trials: list[Trial], source: Source, loading: Loading) -> Finding | None:
    is_absent = trials[0].reply.absent
    is_starter = all(trial.reply.error == "NotImplementedError" for trial in trials)
    if is_absent or is_starter:
        if broken := _broken_definition(task.name, is_absent, source, loading):
            return broken
        if is_starter:
            return Finding(
                "missing", "This function is not written yet.", "Its docstring says how."
            )
        hint = f"Write `def {task.signature}:` at the top level of the file, with no indent."
        if near := get_close_matches(task.name, set(source.functions) - {task.name}, n=1):
            hint = f"You have {near[0]!r}. The name must be exactly {task.name!r}."
        return Finding("missing", f"Your file defines no function {task.signature}.", hint)
    gives_none = all(t.reply.value is None and not t.reply.error for t in trials)
    definitions = [each for each in source.statements if task.name in each.binds]
    if gives_none and definitions and definitions[-1].is_empty:
        ending = "yield" if task.is_generator else "return"
        return Finding("missing", "This function is not written yet.", f"It needs a `{ending}`.")
    return None


def _broken_definition(
    name: str, is_absent: bool, source: Source, loading: Loading
) -> Finding | None:
    # A block that was cut out may have been meant as this function, if it shows no other.
    unclear = is_absent and not source.has_scratch
    for fault in source.faults:
        if name in fault.functions or (unclear and not fault.functions):
            what = f"Python cannot read your file: SyntaxError, {fault.message}."
            hint = "Look at that line and the one before it. Run the file to see the error."
            return Finding("crash", what, hint, source.quote(fault.line))
    for statement, reply in loading.items():
        if name in statement.binds:
            tag, what, hint = _describe(reply)
            return Finding(tag, f"Defining {name} {what}", hint, source.quote(reply.line))
    return None


def failure(trial: Trial, source: Source, share: float) -> Finding:
    tag, what, hint = _describe(trial.reply)
    example = "\n".join(filter(None, [source.quote(trial.reply.line), trial.inputs_shown()]))
    return Finding(tag, f"Your function {what}", hint, example, share)


def forbidden_call(task: Task, trials: list[Trial], source: Source) -> Finding | None:
    for trial in trials:
        if task.forbid and trial.reply.used and not trial.probe.watch:
            what = f"Your function uses `{trial.reply.used}`, which this task forbids."
            hint = "Write that step yourself. A call from a helper or a library counts too."
            line = 0 if trial.reply.error else trial.reply.line
            return Finding("forbidden", what, hint, source.quote(line))
    return None


def mutation(trials: list[Trial]) -> Finding | None:
    """Where the worked function changes an argument, the student's may too."""
    for trial in trials:
        names = [
            n
            for n in trial.probe.inputs
            if n in trial.reply.changed.keys() - trial.case.right.changed.keys()
        ]
        if not names:
            continue
        what = f"Your function changes the caller's {' and '.join(names)}."
        hint = (
            "`-=`, `/=` and `a[i] = ...` write into the array itself. `a = a - b` makes a new one."
        )
        lines = [trial.inputs_shown(), "after the call, the caller has"]
        for name in names:
            after = trial.reply.changed[name]
            is_slight = as_numbers(after) is not None and Comparison(1e-9).same(after, trial[name])
            lines.append(
                written(name, after, INPUT_DIGITS) + "  # only the last digits differ" * is_slight
            )
        return Finding("mutates_input", what, hint, "\n".join(lines))
    return None


def loading_faults(
    source: Source, loading: Loading, tasks: Collection[str]
) -> tuple[list[str], list[Finding]]:
    """Notes on what went wrong outside the functions, and the first of it as a finding."""
    faults = [
        ("crash", f"has a syntax error: {fault.message}.", fault.line)
        for fault in source.faults
        if not set(tasks) & set(fault.functions)
    ]
    failures = list(loading.values())
    # Without the student's own data files and libraries, one failure leads to the next.
    is_charged = bool(faults or (failures and failures[0].error not in _NOT_THE_STUDENTS_FAULT))
    faults += [(*_describe(reply)[:2], reply.line) for reply in failures]
    notes = [
        f"Outside the marked functions, your file {what} ({source.quote(line)})"
        for _, what, line in faults[:3]
    ]
    if not is_charged:
        return notes, []
    hint = 'The file must import cleanly. Put trial runs under `if __name__ == "__main__":`.'
    return notes, [Finding(faults[0][0], notes[0], hint, extent=UNCLEAN_LOAD)]


def _describe(reply: Reply) -> tuple[str, str, str]:
    if reply.error == TIMEOUT:
        return (
            "timeout",
            f"was stopped at the time limit: {reply.message} of computing, or "
            f"{CLOCK_FACTOR} times that of waiting.",
            "Look for a loop whose condition never changes, or that never reaches its `yield`.",
        )
    if reply.error == DIED:
        return "crash", f"ended Python itself ({reply.message}).", _CRASH_HINTS["SystemExit"]
    what = {"Refused": f"{reply.message}.", "SystemExit": "called exit()."}.get(
        reply.error, f"raised {reply.error}: {reply.message}".rstrip(": ")
    )
    return "crash", what, _CRASH_HINTS.get(reply.error, "Run it yourself, and read the traceback.")
