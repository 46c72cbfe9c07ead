"""Marks the functions of one file."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from lab.classroom.assignment import Assignment
from lab.classroom.marking.examining import examine
from lab.classroom.marking.failures import Loading, loading_faults
from lab.classroom.marking.fence import TRUSTED, Fence
from lab.classroom.marking.findings import MISTAKES, Finding, Mark, credit
from lab.classroom.marking.isolation import Isolation, Probe, Runs, Target
from lab.classroom.marking.race import race_errors, race_probe
from lab.classroom.marking.source import Source
from lab.classroom.marking.statements import needed_for
from lab.classroom.tasks.entry import with_namesakes
from lab.classroom.tasks.library import with_twins
from lab.classroom.tasks.task import Task
from lab.core.arrays import Array


@dataclass(frozen=True)
class CodeMarks:
    marks: list[Mark]
    notes: list[str] = field(default_factory=list)
    errors: Array | None = None  # of the student's iteration in the race, by step


def mark_code(
    source: Source | Finding,
    assignment: Assignment,
    seed: int | None = None,
    fence: Fence = TRUSTED,
) -> CodeMarks:
    """`source` may be the reason why there is no code. The seed only catches pasted results."""
    if isinstance(source, Finding):
        return CodeMarks(
            [Mark(name, points, [source]) for name, points in assignment.points.items()]
        )
    return mark_with(Isolation(assignment.limits, fence), source, assignment, seed)


def mark_with(
    runner: Runs, source: Source, assignment: Assignment, seed: int | None = None
) -> CodeMarks:
    if seed is None:
        seed = int.from_bytes(hashlib.sha256(source.text.encode()).digest()[:8])
    tasks = {task.name: with_twins(task, assignment.ddof, seed) for task in assignment.task_list}
    calls = {Target(name): _probes(task) for name, task in tasks.items()}
    racer = next((Target(name) for name, task in tasks.items() if task.takes_any_route), None)
    race = {racer: [*calls[racer], race_probe()]} if racer else {}
    transcript = runner.run(source, calls | race)

    first = {}
    for name, task in tasks.items():
        findings = examine(task, transcript.replies[Target(name)], source, transcript.loading)
        first[name] = Mark(name, assignment.points[name], findings)
    marks = [_with_right_helpers(mark, first, tasks, source, runner) for mark in first.values()]
    raced = transcript.replies[racer][len(calls[racer]) :] if racer else []
    errors = race_errors(raced[0]) if raced else None
    return CodeMarks(*_with_loading_faults(marks, source, transcript.loading), errors)


def _with_loading_faults(
    marks: list[Mark], source: Source, loading: Loading
) -> tuple[list[Mark], list[str]]:
    """The marks and the notes, given what went wrong outside the functions."""
    notes, unclean = loading_faults(source, loading, [mark.name for mark in marks])
    tags = {tag for mark in marks for tag in mark.tags}
    if source.has_scratch:  # that is the student's own affair, until a function trips over it
        return marks, notes if "crash" in tags else []
    if tags & {"crash", "timeout", "missing"}:  # the fault may have cost these marks already
        return marks, notes
    return [replace(mark, findings=[*mark.findings, *unclean]) for mark in marks], notes


def meaning(tag: str, assignment: Assignment) -> str:
    """A tag in words, for the lecturer."""
    own = [task for task in assignment.task_list if not task.is_built_in]
    named = [mistake.what for task in own for mistake in task.mistakes if mistake.tag == tag]
    return MISTAKES[tag][0] if tag in MISTAKES else next(iter(named), tag).rstrip(".")


def _probes(task: Task) -> list[Probe]:
    probes = [case.probe for case in (*task.cases, *task.unseen)]
    watch = with_namesakes(task.forbid)
    return [probe if probe.watch else replace(probe, watch=watch) for probe in probes]


def _with_right_helpers(
    mark: Mark,
    marks: Mapping[str, Mark],
    tasks: Mapping[str, Task],
    source: Source,
    runner: Runs,
) -> Mark:
    """A mistake costs once: try again with right versions of the functions that it builds on."""
    if not mark.findings:
        return mark
    task, target = tasks[mark.name], Target(mark.name)
    used = {name for each in needed_for([task.name], source.statements) for name in each.uses}
    faulty = [name for name in marks if name in used - {task.name} and marks[name].findings]
    helpers = [tasks[name] for name in faulty if tasks[name].worked]
    if not helpers:
        note = f"It builds on your {' and '.join(faulty)}, so start there." if faulty else ""
        return replace(mark, note=note)
    stand_ins = {helper.name: "\n".join(helper.worked) for helper in helpers}
    files = {name: content for each in helpers for name, content in each.companions.items()}
    source = replace(source, companions={**source.companions, **files})
    transcript = runner.run(source, {target: _probes(task)}, stand_ins)
    own = examine(task, transcript.replies[target], source, transcript.loading)
    if credit(own) <= credit(mark.findings):
        return mark
    if not all(helper.is_built_in for helper in helpers):
        own = [_without_its_output(finding, task) for finding in own]
    note = f"It is marked with a right {' and '.join(stand_ins)} in place of yours."
    return Mark(mark.name, mark.points, own, note)


def _without_its_output(finding: Finding, task: Task) -> Finding:
    """The code ran beside the lecturer's worked source, so nothing that it gave is passed on."""
    named = [mistake for mistake in task.mistakes if mistake.what == finding.what]
    what = finding.what if named else f"{MISTAKES[finding.tag][0]}."
    return replace(finding, what=what, example="", hint=finding.hint if named else "")
