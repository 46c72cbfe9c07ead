"""Why an iteration fails. Any method will do, so the cause is read from the course that it took."""

import numpy as np

from lab.classroom.child.values import as_numbers, describe
from lab.classroom.marking.findings import ALREADY_COUNTED, EVERYTHING, Finding, extent
from lab.classroom.tasks.comparing import parts_of
from lab.classroom.tasks.diagnosis.course import Course
from lab.classroom.tasks.diagnosis.iteration_faults import faults, symptom
from lab.classroom.tasks.diagnosis.iteration_probes import CLOUD, LIBRARY, NEAR_START, STRUCTURE
from lab.classroom.tasks.task import Trial

HINTS = {
    "not_normalised": "Which vector do you rescale, by which norm, and do you go on with it?",
    "descends": "PCA looks for the most variance. Each step should raise w @ S @ w.",
    "smallest_component": "Every eigenvector is a resting point. What draws yours to the first?",
    "unit_dependent_step": "Data × 1000 makes S a million times as large. What should a step do?",
    "stops_early": "Keep stepping, each time from the last result: the caller stops you. If you "
    "do stop, print what you test: it must show convergence, strictly and in any units of S.",
    "standardised": "Use S as it is given.",
    "wrong_matrix": "S is a covariance matrix already. Use it as it is given.",
    "elementwise_product": "`*` and `**` work on each entry. `@` is the matrix product.",
    "signs_lost": "The first component has entries of both signs here. Let yours have them too.",
    "unstable_step": "A step that is too long lands farther off on the other side. Shorten it.",
    "wrong_resting_point": "Put the true component into your update. It should come out unturned.",
    "fixed_start": "No step adds a part that the start lacks. Begin from the w that you are given.",
    "unknown": "Print w @ S @ w at each step. It should rise to the largest eigenvalue, and stay.",
}


def diagnose(trials: list[Trial]) -> list[Finding]:
    unspoilt = [trial for trial in trials if not trial.probe.spoil]
    if refusal := _from_a_library(trials) or _wrong_form(unspoilt):
        return [refusal]

    clouds = [Course(trial) for trial in trials if trial.probe.purpose == CLOUD]
    if clouds and (findings := _findings(clouds)):
        return findings
    # These are made to defeat shortcuts, so they say more only of code that passed the rest.
    traps = (Course(t) for t in trials if t.probe.purpose in (NEAR_START, STRUCTURE))
    return next(filter(None, (_in_a_trap(course, len(trials)) for course in traps)), [])


def _in_a_trap(course: Course, total: int) -> list[Finding]:
    if course.trial.probe.purpose == NEAR_START and (limit := course.halts_at):
        what = f"Your iteration is slowing to a halt, about {limit:.2g} rad from PC1."
        return [_finding("wrong_resting_point", what, course)]
    if course.succeeds:
        return []
    if course.steps and course.errors[1:].min() > 1.5:
        what = "You leave w for a start of your own, which here is at right angles to PC1."
        return [_finding("fixed_start", what, course)]
    known = [_finding(*fault) for fault in faults([course])]
    return known or [_unexplained([course], total)]


def _finding(tag: str, what: str, course: Course, share: float = 1) -> Finding:
    return Finding(tag, what, HINTS[tag], course.example(), share)


def _wrong_form(trials: list[Trial]) -> Finding | None:
    for trial in trials:
        if not trial.reply.iterated:
            return _not_a_generator(trial, trials)
        for stray in trial.reply.stray:
            what = f"Your generator yields {describe(stray)}, where it should yield one vector."
            if stray is None:
                hint = "Put the vector after `yield`, and see that your helpers return theirs."
                return Finding("no_result", what, hint, trial.inputs_shown())
            sizes = [np.size(as_numbers(part)) for part in parts_of(stray)]
            hint = "Yield w alone, with one entry for each variable. Print its shape at each step."
            share = 0.5 if len(trial["w"]) in sizes else 1
            return Finding("wrong_form", what, hint, trial.inputs_shown(), share)
    return None


def _not_a_generator(trial: Trial, trials: list[Trial]) -> Finding:
    what = "Your function returns one result, where it should yield a vector at every step."
    hint = "`return` ends a function for good. `yield` hands over a value and carries on."
    if any(each.got.shape != each["w"].shape for each in trials):
        tag = "no_result" if trial.reply.value is None else "wrong_form"
        what = what.replace("one result", describe(trial.reply.value))
        return Finding(tag, what, hint, trial.inputs_shown())
    courses = [Course(each) for each in trials]
    if courses[0].converged:
        return Finding("wrong_form", what, hint, trial.inputs_shown(), extent=0.5)
    share = 2 if _climbs(courses[:6]) else EVERYTHING
    return Finding("stops_early", what, hint, courses[0].example(), share)


def _from_a_library(trials: list[Trial]) -> Finding | None:
    """Code that takes only eigenvalues from a library, as for a step size, works on unharmed."""
    pair = [trial for trial in trials if trial.probe.purpose == LIBRARY]
    works = [not t.reply.error and t.got.size > 0 and np.isfinite(t.got).all() for t in pair]
    if works != [True, False] or not (routine := pair[0].reply.used):
        return None
    what = f"You have `{routine}` find the eigenvectors of S, and that is your own task."
    return Finding("forbidden", what, "Make each vector from the last, by products with S.")


def _findings(courses: list[Course]) -> list[Finding]:
    findings: dict[str, Finding] = {}
    for tag, what, course in faults(courses):
        share = 1.0
        if "descends" in findings:
            share = ALREADY_COUNTED if tag == "smallest_component" else 1
        elif tag == "stops_early" and not _climbs(courses):
            share = EVERYTHING
        findings.setdefault(tag, _finding(tag, what, course, share))
    if findings.keys() - {"not_normalised"}:
        return list(findings.values())
    # A wrong length explains an overflow, but not a wrong direction.
    failed = [c for c in courses if not c.succeeds and not (findings and c.broke)]
    return [*findings.values(), *([_unexplained(failed, len(courses))] if failed else [])]


def _unexplained(failed: list[Course], total: int) -> Finding:
    tag, what = symptom(failed[0])
    share = extent(len(failed), total) if tag == "unknown" else 1
    if tag == "wrong_resting_point" and not _gains_variance(failed[0]):
        share = EVERYTHING
    return _finding(tag, what, failed[0], share)


def _gains_variance(course: Course) -> bool:
    return course.moves[1:].max() > 1e-14 and bool(course.variances[-1] > course.variances[0])


def _climbs(courses: list[Course]) -> bool:
    """Whether it gets any closer on every cloud. Ending at once is not most of a solver.

    The first step counts as a start too, for code that begins from a vector of its own.
    """
    closer = {len(c.S) for c in courses if c.errors[-1] < c.errors[:2].max() - 1e-9}
    return closer == {len(course.S) for course in courses}
