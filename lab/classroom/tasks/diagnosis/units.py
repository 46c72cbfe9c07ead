"""Compares the courses that an iteration takes on one cloud in several units."""

from lab.classroom.tasks.diagnosis.course import Course
from lab.classroom.tasks.inputs import SMALL
from lab.core.directions import angle_between


def unit_dependence(courses: list[Course]) -> Course | None:
    """The course that suffers because its steps depend on the units, if one does."""
    sizes = dict.fromkeys(len(course.S) for course in courses)
    clouds = ([course for course in courses if len(course.S) == d] for d in sizes)
    return next(filter(None, map(_sufferer, clouds)), None)


def _sufferer(twins: list[Course]) -> Course | None:
    failed = [course for course in twins if not course.succeeds]
    if not failed:
        slowest = max(twins, key=lambda course: course.steps_needed)
        fewest = min(course.steps_needed for course in twins)
        return slowest if slowest.steps_needed > 200 + 20 * fewest else None
    if _paces_differ(twins):
        return failed[0]
    for course in failed:
        if course.ended or course.freezes:
            if not _share_a_path(twins):
                return course
        elif len(failed) < len(twins) and not course.broke:
            return course
    return None


def has_fixed_tolerance(failed: Course, courses: list[Course]) -> bool:
    """Whether it takes the same steps in other units, and only stops later there."""
    twins = [course for course in courses if len(course.S) == len(failed.S)]
    return any(course.converged for course in twins) and _share_a_path(twins)


def _paces_differ(twins: list[Course]) -> bool:
    shared = min(3, *(course.steps for course in twins))
    paces = [course.pace(shared) for course in twins]
    # Gradient steps of another length in other units, even if one run ends before it moves.
    first = [c.moves[c.moves > 1e-12][0] for c in twins if c.steps_downhill is not None]
    return max(paces) > 10 * min(paces) + 1e-12 or (bool(first) and max(first) > 1.05 * min(first))


def _share_a_path(twins: list[Course]) -> bool:
    """Whether they take the same first steps, for as long as each is moving."""
    paths = [course.path[: 1 + min(3, int((course.moves > 1e-14).sum()))] for course in twins]
    longest = max(paths, key=len)
    for course, path in zip(twins, paths, strict=True):
        # Where S is tiny, a guard such as `norm + 1e-8` bends the path a little.
        within = 0.02 if course.S.trace() < SMALL else 1e-6
        if angle_between(path, longest[: len(path)]).max() > within:
            return False
    return True
