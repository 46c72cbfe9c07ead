"""The faults that show in the courses of an iteration."""

from collections.abc import Callable, Iterator

import numpy as np

from lab.classroom.tasks.diagnosis.course import CLOSE_ENOUGH, Course
from lab.classroom.tasks.diagnosis.units import has_fixed_tolerance, unit_dependence
from lab.classroom.tasks.inputs import LARGE, SMALL
from lab.core.arrays import Array
from lab.core.directions import angle_between
from lab.core.variances import to_correlations

type Fault = tuple[str, str, Course]  # the tag, the sentence, and the course that shows it

LENGTH_WITHIN = 1e-3
GUARDED_LENGTH_WITHIN = 0.05  # where S is tiny, the usual guard `norm + 1e-8` shortens a vector
# Matrices whose first component an iteration may find in place of that of S.
LOOKALIKES: list[tuple[str, str, Callable[[Array], Array]]] = [
    ("standardised", "You find the correlation matrix's first component.", to_correlations),
    ("wrong_matrix", "You treat S as data, and take its covariance again.", np.cov),
    ("elementwise_product", "You square S entry by entry.", np.square),
    ("elementwise_product", "You use only the diagonal of S.", lambda S: np.diag(np.diag(S))),
    ("signs_lost", "You make every entry of S positive.", np.abs),
]


def faults(courses: list[Course]) -> Iterator[Fault]:
    yield from _wrong_lengths(courses)
    by_units = unit_dependence(courses)
    if by_units:
        what = "Your iteration depends on the units: the same cloud, rescaled, defeats it."
        yield "unit_dependent_step", what, by_units

    failed = [course for course in courses if not course.succeeds]
    if descent := _clear_descent(failed, bool(by_units)):
        yield from _descent(descent, courses, bool(by_units))
    elif by_units:
        # With long steps it is power iteration, so ending short then is a mistake of its own.
        for course in failed:
            if course.S.trace() > LARGE and course.ended and course.was_closing_in:
                yield "stops_early", _ended(course), course
    elif lookalike := _lookalike(courses[:3]):
        yield lookalike
    else:
        yield from filter(None, (_shortfall(course, courses) for course in failed))


def _clear_descent(failed: list[Course], by_units: bool) -> Course | None:
    """A step that is far too long for the units can do anything, and a wrong resting point may lie
    below the start. Then only a step straight against the gradient shows a descent."""
    is_unclear = by_units or any(c.variances[-1] > 1.01 * c.variances[0] for c in failed)
    return next((c for c in failed if c.descends and (c.steps_downhill or not is_unclear)), None)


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
        what = "It heads for the last component with no gradient steps, as inverse iteration does."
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


def symptom(course: Course) -> tuple[str, str]:
    """The tag and the sentence for a course that fails with no known fault."""
    where = f"after {course.steps} steps it is {course.errors[-1]:.2g} rad from PC1"
    if course.broke:
        return "unknown", f"Your vector at step {course.steps + 1} is zero, infinite or NaN."
    if course.jumps:
        tag = "unstable_step" if course.steps_uphill else "unknown"
        return tag, f"Your iteration keeps jumping about: {where}."
    if course.is_at_rest and not course.ended:
        return "wrong_resting_point", f"Your iteration is coming to rest on no component: {where}."
    return "unknown", f"Your iteration does not reach PC1: {where}."
