"""From one function's replies to its findings. The child only runs it: all judging is here."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lab.classroom.marking import failures, results
from lab.classroom.marking.clues import clues
from lab.classroom.marking.failures import Loading
from lab.classroom.marking.findings import ALREADY_COUNTED, Finding, extent
from lab.classroom.marking.isolation import DIED, TIMEOUT, Reply
from lab.classroom.marking.source import Source
from lab.classroom.tasks.diagnosis.course import Course
from lab.classroom.tasks.task import Task, Trial, smallest
from lab.core.directions import angle_between

_DELIBERATE = ("AssertionError", "ValueError")
# These say what is wrong with a result, and not what the code did.
_SYMPTOMS = (
    "unknown",
    "wrong_factor",
    "wrong_resting_point",
    "hard_coded",
    "imprecise",
    "stops_early",
)


@np.errstate(all="ignore")  # a student's numbers may be anything
def examine(
    task: Task, replies: Sequence[Reply], source: Source, loading: Loading
) -> list[Finding]:
    """The replies are to the task's cases and then to its unseen ones, up to any fatal call."""
    trials = list(map(Trial, [*task.cases, *task.unseen], replies))
    if finding := failures.unwritten(task, trials, source, loading):
        return [finding]
    if finding := failures.forbidden_call(task, trials, source):
        return [finding]
    seen, unseen = trials[: len(task.cases)], trials[len(task.cases) :]
    if findings := _findings(task, seen, source):
        return findings
    misses = len(results.missed(task, unseen))
    if misses > max(len(unseen) / 2, 1):
        what = "Your function is right on the self-check's inputs, and wrong on others like them."
        return [Finding("hard_coded", what, "Work the result out from the arguments.")]
    return _findings(task, trials, source) if misses else []


def _findings(task: Task, trials: list[Trial], source: Source) -> list[Finding]:
    if task.takes_any_route:
        trials = [_as_a_path(trial) for trial in trials]
    refusals = [t for t in trials if t.probe.may_refuse and t.reply.error in _DELIBERATE]
    if len(refusals) == sum(bool(trial.reply.error) for trial in trials):
        trials = [trial for trial in trials if not trial.reply.error]
    ran = [trial for trial in trials if not trial.reply.error]
    changes = list(filter(None, [failures.mutation(ran)]))
    if named := results.named_mistake(task, trials):
        return [named, *changes]
    if task.takes_any_route and task.diagnose:
        findings = task.diagnose([t for t in trials if t.probe.spoil or not t.reply.error])
    else:
        findings = results.explain(task, ran)
    findings = [_with_clues(finding, task, source) for finding in findings]
    return [*findings, *_crashes(task, trials, findings, source), *changes]


def _with_clues(finding: Finding, task: Task, source: Source) -> Finding:
    if finding.tag not in (*_SYMPTOMS, task.catch_all) or not (found := clues(task.name, source)):
        return finding
    example = "\n".join(filter(None, [finding.example, "This may be why.", *found]))
    return replace(finding, example=example)


def _crashes(
    task: Task, trials: list[Trial], others: list[Finding], source: Source
) -> list[Finding]:
    # A failure on spoilt eigenvectors shows that a library found them, and is no crash.
    failed = [trial for trial in trials if trial.reply.error and not trial.probe.spoil]
    if not failed:
        return []
    if failed[-1].reply.error in (TIMEOUT, DIED):
        return [failures.failure(failed[-1], source, 1)]
    causes = (task.explain_crash(trials) if task.explain_crash else []) or _one_size(trials, others)
    explained = any(each.extent for each in causes) and all(f.tag != "unknown" for f in others)
    share = ALREADY_COUNTED if explained else extent(len(failed), len(trials))
    news = [each for each in causes if each.tag not in {other.tag for other in others}]
    return [failures.failure(smallest(failed), source, share), *news]


def _one_size(trials: list[Trial], others: list[Finding]) -> list[Finding]:
    """Code that is right for one number of variables, and fails for all the others."""
    sizes: dict[bool, set[int]] = {True: set(), False: set()}
    for trial in trials:
        for name in trial.probe.inputs.keys() & {"S", "X"}:
            sizes[not trial.reply.error].update(trial[name].shape[-1:])
    if others or len(sizes[True]) != 1 or sizes[True] & sizes[False]:
        return []
    what = f"It runs only when there are {sizes[True].pop()} variables."
    return [Finding("fixed_size", what, "Take the number of variables from the input's shape.")]


def _as_a_path(trial: Trial) -> Trial:
    """A singular system or a zero residual is natural once an iteration is on a component."""
    reply, d = trial.reply, len(trial["w"])
    if not reply.iterated:
        return trial
    if not isinstance(reply.value, np.ndarray) or reply.value.shape[1:] != (d,):
        return Trial(trial.case, replace(reply, value=np.empty((0, d)), stray=[reply.value]))
    if reply.error and not reply.stray:
        ended = Trial(trial.case, replace(reply, error="", ended=True))
        course = Course(ended)
        if angle_between(course.path[-1], course.axes).min() < 1e-6:
            return ended
    return trial
