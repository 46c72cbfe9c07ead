"""Why an iteration fails. Any method will do, so the cause is read from the course that it took."""

from collections.abc import Callable, Iterator

import numpy as np

from lab.classroom.child.values import as_numbers, describe
from lab.classroom.marking.findings import ALREADY_COUNTED, EVERYTHING, Finding, extent
from lab.classroom.tasks.comparing import parts_of
from lab.classroom.tasks.diagnosis.course import CLOSE_ENOUGH, Course
from lab.classroom.tasks.diagnosis.iteration_probes import CLOUD, LIBRARY, NEAR_START, STRUCTURE
from lab.classroom.tasks.diagnosis.units import has_fixed_tolerance, unit_dependence
from lab.classroom.tasks.inputs import LARGE, SMALL
from lab.classroom.tasks.task import Trial
from lab.core.arrays import Array
from lab.core.directions import angle_between
from lab.core.variances import to_correlations

Fault = tuple[str, str, Course]  # the tag, the sentence, and the course that shows it

LENGTH_WITHIN = 1e-3
GUARDED_LENGTH_WITHIN = 0.05  # where S is tiny, the usual guard `norm + 1e-8` shortens a vector
HINTS = {
    "not_normalised": "Which vector do you rescale, by which norm, and do you go on with it?",
    "descends": "PCA looks for the most variance. Which way does the gradient point?",
    "smallest_component": "Every eigenvector is a resting point. What draws yours to the first?",
    "unit_dependent_step": "Data × 1000 makes S a million times as large. What should a step do?",
    "stops_early": "Keep stepping, each time from the last result: the caller stops you. If you "
    "do stop, test for convergence strictly, in a way that does not depend on the units of S.",
    "standardised": "Use S as it is given.",
    "wrong_matrix": "S is a covariance matrix already. Use it as it is given.",
    "elementwise_product": "`*` and `**` work on each entry. `@` is the matrix product.",
    "signs_lost": "The first component has entries of both signs here. Let yours have them too.",
    "unstable_step": "A step that is too long lands farther off on the other side. Shorten it.",
    "wrong_resting_point": "Put the true component into your update. It should come out unturned.",
    "fixed_start": "No step adds a part that the start lacks. Begin from the w that you are given.",
    "unknown": "Print w @ S @ w at each step. It should rise to the largest eigenvalue, and stay.",
}
# Matrices whose first component an iteration may find in place of that of S.
LOOKALIKES: list[tuple[str, str, Callable[[Array], Array]]] = [
    ("standardised", "You find the correlation matrix's first component.", to_correlations),
    ("wrong_matrix", "You treat S as data, and take its covariance again.", np.cov),
    ("elementwise_product", "You square S entry by entry.", np.square),
    ("elementwise_product", "You use only the diagonal of S.", lambda S: np.diag(np.diag(S))),
    ("signs_lost", "You make every entry of S positive.", np.abs),
]


def diagnose(trials: list[Trial]) -> list[Finding]:
    unspoilt = [trial for trial in trials if not trial.probe.spoil]
    if refusal := _from_a_library(trials) or _wrong_form(unspoilt):
        return [refusal]

    def courses(*purposes: str) -> list[Course]:
        return [Course(trial) for trial in trials if trial.probe.purpose in purposes]

    clouds = courses(CLOUD)
    if clouds and (findings := _findings(clouds)):
        return findings
    # These are made to defeat shortcuts, so they say more only of code that passed the rest.
    for course in courses(NEAR_START, STRUCTURE):
        if limit := course.trial.probe.purpose == NEAR_START and course.halts_at:
            what = f"Your iteration is slowing to a halt, about {limit:.2g} rad from PC1."
            return [_finding("wrong_resting_point", what, course)]
        if not course.succeeds and course.steps and course.errors[1:].min() > 1.5:
            what = "You leave w for a start of your own, which here is at right angles to PC1."
            return [_finding("fixed_start", what, course)]
        if not course.succeeds:
            return _findings([course], among=len(trials))
    return []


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


def _findings(courses: list[Course], among: int = 0) -> list[Finding]:
    findings: dict[str, Finding] = {}
    climbs = bool(among) or _climbs(courses)
    for tag, what, course in _faults(courses):
        share = 1.0
        if tag == "stops_early" and "descends" not in findings and not climbs:
            share = EVERYTHING
        elif tag == "smallest_component" and "descends" in findings:
            share = ALREADY_COUNTED
        findings.setdefault(tag, _finding(tag, what, course, share))
    failed = [course for course in courses if not course.succeeds]
    # A wrong length explains an overflow, but not a wrong direction.
    if findings.keys() <= {"not_normalised"}:
        failed = [course for course in failed if not (findings and course.broke)]
        if failed:
            tag, what = _symptom(failed[0])
            share = extent(len(failed), among or len(courses)) if tag == "unknown" else 1
            if tag == "wrong_resting_point" and not _gains_variance(failed[0]):
                share = EVERYTHING
            findings[tag] = _finding(tag, what, failed[0], share)
    return list(findings.values())


def _gains_variance(course: Course) -> bool:
    return course.moves[1:].max() > 1e-14 and bool(course.variances[-1] > course.variances[0])


def _climbs(courses: list[Course]) -> bool:
    """Whether it gets any closer on every cloud. Ending at once is not most of a solver.

    The first step counts as a start too, for code that begins from a vector of its own.
    """
    closer = {len(c.S) for c in courses if c.errors[-1] < c.errors[:2].max() - 1e-9}
    return closer == {len(course.S) for course in courses}


def _faults(courses: list[Course]) -> Iterator[Fault]:
    yield from _wrong_lengths(courses)
    by_units = unit_dependence(courses)
    if by_units:
        what = "Your iteration depends on the units: the same cloud, rescaled, defeats it."
        yield "unit_dependent_step", what, by_units

    failed = [course for course in courses if not course.succeeds]
    # A step that is far too long for the units can do anything, and a wrong resting point may lie
    # below the start. Then only a step straight against the gradient shows a descent.
    is_unclear = by_units or any(c.variances[-1] > 1.01 * c.variances[0] for c in failed)
    if descents := [c for c in failed if c.descends and (c.steps_downhill or not is_unclear)]:
        yield from _descent(descents[0], courses, bool(by_units))
    elif by_units:
        # With long steps it is power iteration, so ending short then is a mistake of its own.
        for course in failed:
            if course.S.trace() > LARGE and course.ended and course.was_closing_in:
                yield "stops_early", _ended(course), course
    elif failed and (lookalike := _lookalike(courses[:3])):
        yield lookalike
    else:
        yield from filter(None, (_shortfall(course, courses) for course in failed))


def _wrong_lengths(courses: list[Course]) -> Iterator[Fault]:
    for course in courses:
        lengths = course.lengths[: course.steps + 1]
        within = GUARDED_LENGTH_WITHIN if course.S.trace() < SMALL else LENGTH_WITHIN
        if (off := np.flatnonzero(np.abs(lengths - 1) > within)).size:
            what = f"Your vector at step {off[0]} has length {lengths[off[0]]:.5g}, and not 1."
            yield "not_normalised", what, course


def _descent(course: Course, courses: list[Course], by_units: bool) -> Iterator[Fault]:
    yield "descends", "Your iteration goes downhill: the variance falls.", course
    if course.settled_on and course.steps_downhill is None:
        what = "It heads for the last component, and takes no gradient steps to get there."
        yield "smallest_component", what, course
    # A fixed count of steps, too few even for the easiest descent, is too few uphill too.
    easiest = courses[0]
    fixed_count = all(c.ended and c.steps == easiest.steps > 1 for c in courses)
    if fixed_count and not by_units and not easiest.settled_on:
        what = f"Your generator always ends after {easiest.steps} steps, while still moving."
        yield "stops_early", what, easiest


def _lookalike(courses: list[Course]) -> Fault | None:
    if any(course.succeeds for course in courses):
        return None
    for tag, what, changed in LOOKALIKES:
        axes = [np.linalg.eigh(changed(course.S))[1][:, -1] for course in courses]
        if all(
            angle_between(c.path[-1], axis) < 0.02 for c, axis in zip(courses, axes, strict=True)
        ):
            return tag, what, courses[0]
    if all(course.steps > 2 and (course.path[1:] >= 0).all() for course in courses):
        return "signs_lost", "No entry of your vectors is ever negative.", courses[0]
    return None


def _shortfall(course: Course, courses: list[Course]) -> Fault | None:
    """Why one course that went the right way, in any units, did not arrive."""
    tolerance = ""
    if has_fixed_tolerance(course, courses):
        tolerance = (
            " It goes on longer on the same cloud in other units: look for a fixed tolerance."
        )
    if course.settled_on not in (None, 1):
        what = f"Your iteration settles on component {course.settled_on}, and not the first."
        return "smallest_component", what, course
    if course.broke:
        what = f"After step {course.steps} your numbers overflow or vanish: something that you "
        what += "carry along is never rescaled."
        return (
            ("not_normalised", what, course) if course.steps > 2 and course.was_closing_in else None
        )
    if course.ended and course.was_closing_in:
        return "stops_early", _ended(course) + tolerance, course
    if course.freezes:
        what = f"Your vector stops moving while still {course.errors[-1]:.2g} rad from PC1."
        return "stops_early", what + tolerance, course
    if cause := _standstill(course):
        what = f"{cause}, so your vector stays {course.errors[-1]:.2g} rad from PC1."
        return "stops_early", what, course
    return None


def _standstill(course: Course) -> str:
    """Why an iteration that never ends gets no further, where its moves show it."""
    moves = np.count_nonzero(course.moves > 1e-14)
    if course.steps > 1 and moves == 0:
        return "You yield the start again and again"
    if course.steps > 2 and moves == 1 and course.steps_downhill is False:
        return "You take one step uphill and never go on from its result"
    return "Your step size dies away too fast" if course.fades else ""


def _ended(course: Course) -> str:
    return (
        f"Your generator ends after {course.steps} step{'s' * (course.steps != 1)}, while still "
        f"{course.errors[-1]:.2g} rad from PC1. It must come within {CLOSE_ENOUGH:g}."
    )


def _symptom(course: Course) -> tuple[str, str]:
    where = f"after {course.steps} steps it is {course.errors[-1]:.2g} rad from PC1"
    if course.broke:
        return "unknown", f"Your vector at step {course.steps + 1} is zero, infinite or NaN."
    if course.jumps:
        tag = "unstable_step" if course.steps_uphill else "unknown"
        return tag, f"Your iteration keeps jumping about: {where}."
    if course.is_at_rest and not course.ended:
        return "wrong_resting_point", f"Your iteration is coming to rest on no component: {where}."
    return "unknown", f"Your iteration does not reach PC1: {where}."
