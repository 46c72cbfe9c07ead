"""An iteration towards the first component. Any method will do: only its vectors are judged."""

from collections.abc import Iterator

import numpy as np

from lab.classroom.marking.course import CLOSE_ENOUGH, Course
from lab.classroom.marking.findings import ALREADY_COUNTED, EVERYTHING, Finding
from lab.classroom.marking.isolation import Probe
from lab.classroom.marking.task import (
    LARGE,
    SMALL,
    Task,
    Trial,
    correlation_axis,
    extent,
    rotation,
    with_spectrum,
)
from lab.core.arrays import Array
from lab.core.directions import angle_between, unit

STEPS = 5_000
FARTHEST_START = 89  # degrees from PC1. Without a bound, no fixed count of steps would be enough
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
    "unknown": "Print w @ S @ w at each step. It should rise to the largest eigenvalue, and stay.",
}


def iterate(S: Array, w: Array) -> Iterator[Array]:
    step_size = 1 / np.trace(S)  # the gradient grows with S, so the step must shrink with it
    while True:
        w = w + step_size * 2 * (S @ w)
        w = w / np.linalg.norm(w)
        yield w


def probes(rng: np.random.Generator) -> list[Probe]:
    def problem(spectrum: list[float], weights: list[float]) -> tuple[Array, Array]:
        d = len(spectrum)
        axes = rotation(rng, d)
        while abs(np.sign(axes[:, 0]).sum()) == d or np.abs(axes[:, 0]).min() < 0.15:
            axes = rotation(rng, d)  # until PC1 has entries of both signs, none near zero
        start = axes @ (weights * rng.uniform(0.95, 1.05, d) * rng.choice([-1, 1], d))
        return with_spectrum(axes, np.multiply(spectrum, rng.uniform(2, 4))), unit(start)

    easy, easy_start = problem([1, 0.3, 0.1], [1, 1.5, 1.5])
    # A descent with a long step can overshoot to PC1, but not when one variance is almost zero.
    hard, hard_start = problem([1, 0.95, 0.6, 0.5, 1e-10], [1, 0.9, 1.5, 1.5, 1.5])
    # Just inside FARTHEST_START, and leaning to PC2, which is the slowest part to die away.
    far, far_start = problem([1, 0.95, 0.5, 0.2], [1, 45, 12, 12])
    easy = np.round(easy, 3)
    problems = [
        ("this 3 × 3 matrix", easy, easy_start),
        (f"the matrix of data × {SMALL:g}", easy * SMALL**2, easy_start),
        (f"the matrix of data × {LARGE:g}", easy * LARGE**2, easy_start),
        ("this matrix with λ₂/λ₁ = 0.95", hard, hard_start),
        (f"data × {LARGE:g} with λ₂/λ₁ = 0.95", hard * LARGE**2, hard_start),
        ("this matrix with λ₂/λ₁ = 0.95, from a far start", far, far_start),
    ]
    return [Probe(label, {"S": S, "w": w}, STEPS) for label, S, w in problems]


def diagnose(trials: list[Trial], ddof: int) -> list[Finding]:
    for trial in trials:
        if not trial.reply.iterated:
            return [_not_a_generator(trial, trials)]
    courses = [Course(trial) for trial in trials]
    findings: dict[str, Finding] = {}
    for tag, what, course in _faults(courses):
        share = 1.0
        if tag == "stops_early" and "descends" not in findings and not _climbs(courses):
            share = EVERYTHING
        elif tag == "smallest_component" and "descends" in findings:
            share = ALREADY_COUNTED
        findings.setdefault(tag, Finding(tag, what, HINTS[tag], course.example(), share))
    failed = [course for course in courses if not course.succeeds]
    # A wrong length explains an overflow, but not a wrong direction.
    if findings.keys() <= {"not_normalised"}:
        failed = [course for course in failed if not (findings and course.broke)]
        if failed:
            what, share = _symptom(failed[0]), extent(len(failed), len(courses))
            findings["unknown"] = Finding(
                "unknown", what, HINTS["unknown"], failed[0].example(), share
            )
    return list(findings.values())


def _climbs(courses: list[Course]) -> bool:
    """Whether it gets any closer on every cloud. Ending at once is not most of a solver."""
    closer = {len(course.S) for course in courses if course.errors[-1] < course.errors[0] - 1e-9}
    return closer == {len(course.S) for course in courses}


def _not_a_generator(trial: Trial, trials: list[Trial]) -> Finding:
    what = "Your function returns one result, where it should yield a vector at every step."
    hint = "`return` ends a function for good. `yield` hands over a value and carries on."
    if any(each.got.shape != each["w"].shape for each in trials):
        return Finding("unknown", what, hint, trial.example())
    courses = [Course(each) for each in trials]
    if courses[0].converged:
        return Finding("unknown", what, hint, trial.example(), extent=0.5)
    share = 2 if _climbs(courses) else EVERYTHING
    return Finding("stops_early", what, hint, courses[0].example(), share)


def _faults(courses: list[Course]) -> Iterator[tuple[str, str, Course]]:
    for course in courses:
        lengths = course.lengths[: course.steps + 1]
        within = GUARDED_LENGTH_WITHIN if course.S.trace() < SMALL else LENGTH_WITHIN
        if (off := np.flatnonzero(np.abs(lengths - 1) > within)).size:
            what = f"Your vector at step {off[0]} has length {lengths[off[0]]:.5g}, and not 1."
            yield "not_normalised", what, course

    by_units = _unit_dependence(courses)
    if by_units:
        what = "Your iteration depends on the units: the same cloud, rescaled, defeats it."
        yield "unit_dependent_step", what, by_units

    failed = [course for course in courses if not course.succeeds]
    # A step that is far too long for the units can do anything, which shows no second mistake.
    if descents := [c for c in failed if c.descends and (not by_units or c.steps_downhill)]:
        yield "descends", "Your iteration goes downhill: the variance falls.", descents[0]
        if descents[0].settled_on and descents[0].steps_downhill is None:
            what = "It heads for the last component, and takes no gradient steps to get there."
            yield "smallest_component", what, descents[0]
        # A fixed count of steps, too few even for the easiest descent, is too few uphill too.
        easiest = courses[0]
        fixed_count = all(c.ended and c.steps == easiest.steps > 1 for c in courses)
        if fixed_count and not by_units and not easiest.settled_on:
            what = f"Your generator always ends after {easiest.steps} steps, while still moving."
            yield "stops_early", what, easiest
        return
    for course in failed:
        if by_units:
            # With long steps it is power iteration, so ending short then is a mistake of its own.
            if course.trial["S"].trace() > LARGE and course.ended and course.was_closing_in:
                yield "stops_early", _ended(course), course
        elif course.settled_on not in (None, 1):
            what = f"Your iteration settles on component {course.settled_on}, and not the first."
            yield "smallest_component", what, course
        elif all(angle_between(c.path[-1], correlation_axis(c.S)) < 0.02 for c in courses[:3]):
            yield "standardised", "You find the correlation matrix's first component.", course
        elif course.broke:
            if course.steps > 2 and course.was_closing_in:
                what = f"After step {course.steps} your numbers overflow or vanish: something "
                yield "not_normalised", what + "that you carry along is never rescaled.", course
        elif course.ended and course.was_closing_in:
            yield "stops_early", _ended(course) + _in_other_units(course, courses), course
        elif _freezes(course):
            what = f"Your vector stops moving while still {course.errors[-1]:.2g} rad from PC1."
            yield "stops_early", what + _in_other_units(course, courses), course
        elif cause := _standstill(course):
            what = f"{cause}, so your vector stays {course.errors[-1]:.2g} rad from PC1."
            yield "stops_early", what, course


def _unit_dependence(courses: list[Course]) -> Course | None:
    """The course that suffers from its units, if one does."""
    for d in dict.fromkeys(len(course.S) for course in courses):
        twins = [course for course in courses if len(course.S) == d]  # one cloud, rescaled
        failed = [course for course in twins if not course.succeeds]
        slowest = max(twins, key=lambda course: course.steps_needed)
        if not failed:
            if slowest.steps_needed > 200 + 20 * min(course.steps_needed for course in twins):
                return slowest
            continue
        shared = min(3, *(course.steps for course in twins))
        paces = [course.pace(shared) for course in twins]
        if max(paces) > 10 * min(paces) + 1e-12:
            return failed[0]
        # Gradient steps of another length in other units, even if one run ends before it moves.
        first = [c.moves[c.moves > 1e-12][0] for c in twins if c.steps_downhill is not None]
        if first and max(first) > 1.05 * min(first):
            return failed[0]
        if len(failed) < len(twins):
            for course in failed:
                if not (course.ended or course.broke or _freezes(course)):
                    return course
    return None


def _freezes(course: Course) -> bool:
    """Whether it climbs for a while and then stands still, at once and not by fading out."""
    moving = np.flatnonzero(course.moves > 1e-14)
    if moving.size < 2 or moving[-1] == course.steps - 1:
        return False
    return bool(course.moves[moving[-1]] > 1e-8 and course.errors[-1] < course.errors[0])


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


def _in_other_units(failed: Course, courses: list[Course]) -> str:
    if any(course.converged for course in courses if len(course.S) == len(failed.S)):
        return " It gets there on the same cloud in other units, so look for a fixed tolerance."
    return ""


def _symptom(course: Course) -> str:
    if course.broke:
        return f"Your vector at step {course.steps + 1} is zero, infinite or NaN."
    if course.steps > 1 and course.moves[1:].max() < 1e-14:
        return "You yield one wrong vector again and again. Does a step start from the last result?"
    doing = "keeps jumping about" if course.moves[-1:].sum() > 1e-2 else "does not reach PC1"
    return (
        f"Your iteration {doing}: after {course.steps} steps it is {course.errors[-1]:.2g} rad off."
    )


ITERATE = Task(
    iterate,
    order=4,
    requirements=[
        "Be a generator: from the unit vector w, yield one unit vector at every step.",
        "The vectors approach the first component of S, by any method and with either sign.",
        f"It must work in any units (data × {SMALL:g} or × {LARGE:g}), and when λ₂/λ₁ = 0.95.",
        f"The start w may be up to {FARTHEST_START}° from the first component.",
        f"It need not end. If it does, the last vector is within {CLOSE_ENOUGH:g} rad.",
        "Leave S and w unchanged: `w += ...` writes into the caller's array.",
    ],
    probes=probes,
    diagnose=diagnose,
)
