"""Judges what a function gave against what the task's versions gave, and names the difference."""

from dataclasses import replace

from lab.classroom.child.values import as_numbers
from lab.classroom.marking.differences import Differences, example
from lab.classroom.marking.findings import EVERYTHING, Finding
from lab.classroom.tasks.comparing import Comparison
from lab.classroom.tasks.task import Task, Trial, smallest

MOST = 0.75  # of the wrong results must be a mistake's own. A wild one rounds in its own way


def missed(task: Task, trials: list[Trial], comparison: Comparison | None = None) -> list[Trial]:
    comparison = comparison or Comparison.lenient(task)
    return [t for t in trials if not comparison.agree(t.reply, t.case.right, t.probe)]


def named_mistake(task: Task, trials: list[Trial]) -> Finding | None:
    """The mistake whose wrong version gives these results, if one does."""
    if not all(trial.case.wrong for trial in trials):
        return None
    for comparison in (Comparison.strict(task), Comparison.lenient(task)):
        wrong = missed(task, trials, comparison)
        if not wrong:
            return None
        alike = [
            _alike(task, place, comparison, trials, wrong) for place in range(len(task.mistakes))
        ]
        best = max(range(len(alike)), key=lambda place: len(alike[place]))
        if len(alike[best]) >= MOST * len(wrong):
            mistake, shown = task.mistakes[best], smallest(alike[best])
            hint = mistake.hint or (task.hint if task.is_built_in else "")
            shown_as = example(shown, comparison)
            return Finding(mistake.tag, mistake.what, hint, shown_as, share=mistake.share)
    return None


def _alike(
    task: Task, place: int, comparison: Comparison, trials: list[Trial], wrong: list[Trial]
) -> list[Trial]:
    """The wrong trials that a mistake explains. None, if it would have spoilt a right one."""
    comparison = replace(comparison, any_size=task.mistakes[place].any_size)
    same = {id(t) for t in trials if comparison.agree(t.reply, t.case.wrong[place], t.probe)}
    right = {id(trial) for trial in trials} - {id(trial) for trial in wrong}
    return [trial for trial in wrong if id(trial) in same] if right <= same else []


def explain(task: Task, trials: list[Trial]) -> list[Finding]:
    """For results that fit no named mistake. These trials all ran to their end."""
    wrong = missed(task, trials)
    if not wrong:
        return []
    finding = Differences(task, trials, wrong).finding()
    if task.catch_all and finding.tag != "unknown":
        keeps_its_tag = finding.tag in ("no_result", "hard_coded")
        return [finding if keeps_its_tag else _retagged(finding, task.catch_all, finding.cost)]
    is_numeric = all(as_numbers(trial.reply.value) is not None for trial in trials)
    if task.diagnose and is_numeric and (findings := task.diagnose(trials)):
        return findings
    return [_retagged(finding, task.catch_all, EVERYTHING) if task.catch_all else finding]


def _retagged(finding: Finding, tag: str, cost: float) -> Finding:
    return replace(finding, tag=tag, share=1, extent=cost)
