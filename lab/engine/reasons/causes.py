"""The usual causes of a failed run. Each looks at the evidence, and the first that fits is given.

A cause is named only on evidence. Where none fits, the reason says what was seen and no more.
"""

import math
from collections.abc import Callable
from typing import Any

from lab.core.arrays import EPS
from lab.core.reason import Evidence, Reason, Remedy
from lab.engine.reasons.step_sizes import mistuned_step
from lab.engine.settings import STEP_LIMIT, Settings, own_options
from lab.engine.status import ANSWERED, ENDED, NOT_FINITE
from lab.engine.stopping import NOISY_STEPS
from lab.objectives.common.derivatives import BEST_H

NEW_START: Remedy = {"start": None}
LENGTH = "Nothing keeps the length of w in range."
SMALL_GAP = 0.02
NARROW = 200  # the greatest curvature over the least


def find_cause(run: Evidence, settings: Settings) -> Reason:
    reasons = (suspect(run, settings) for suspect in _SUSPECTS)
    return next(filter(None, reasons), Reason(""))


def angle_text(radians: float) -> str:
    return f"{math.degrees(radians):.2f}°" if radians >= 0.01 else f"{radians:.1e} rad"


def _start_without_variance(run: Evidence, settings: Settings) -> Reason | None:
    if run.start_variance < 1e-14 and not run.agrees:
        return Reason(
            "The start has no variance: it is at right angles to all the data, so Sw is zero and "
            "1/variance is infinite.",
            NEW_START,
        )
    return None


def _wrong_objective(run: Evidence, settings: Settings) -> Reason | None:
    if not settings.objective or not run.flaw_in_objective:
        return None
    return Reason(
        f"The objective {settings.objective.name} is not least at PC{run.component}: "
        f"{run.flaw_in_objective}. So minimising it does not give that component."
    )


def _earlier_component(run: Evidence, settings: Settings) -> Reason | None:
    deflated = settings.solver.kind == "iterative" and run.status == "converged"
    if deflated and run.inherited_error >= min(run.error / 2, 1):
        return Reason(
            f"It inherits the error of an earlier component ({angle_text(run.inherited_error)}), "
            "to which it must stay at right angles."
        )
    return None


def _start_on_another_eigenvector(run: Evidence, settings: Settings) -> Reason | None:
    if not run.rival or run.share_of_top < 1e-12 or run.message == ANSWERED:
        return None
    if run.start_residual < 1e-6 and run.start_error > 1.5:
        cause = f"The start is another eigenvector, PC{run.rival}, where the gradient is zero too."
        return Reason(cause, NEW_START)
    if run.residual <= 1e-3 and run.start_error > math.pi / 2 - 1e-8:
        return Reason(
            f"It found another eigenvector, PC{run.rival}, because the start is at right angles "
            f"to PC{run.component}.",
            NEW_START,
        )
    return None


def _solvers_own(run: Evidence, settings: Settings) -> Reason | None:
    solver = settings.solver
    return (
        solver.diagnose(run, **own_options(solver, settings.options)) if solver.diagnose else None
    )


def _loose_tolerance(run: Evidence, settings: Settings) -> Reason | None:
    """Near the answer, the angle is at most the residual over the gap."""
    stopped_by_tol = run.status == "converged" and run.message != ANSWERED
    explains_it = run.residual >= math.sin(2 * run.error) * run.gap / 4
    if not stopped_by_tol or not explains_it or (run.rival and run.residual < 1e-6):
        return None
    if settings.solver.finds_any_eigenvector and run.error > math.pi / 4:
        return None  # it may have been on its way to another
    needed = rounded(settings.agree_within_rad * run.gap / 10)
    if needed < 1e-15 / run.share_of_top:
        return _squaring(run, settings) or Reason(_gap_text(run), {"solver": "svd"})
    remedy = {"tol": min(needed, rounded(settings.tol / 10))}
    if run.gap < SMALL_GAP and (run.gap < 1e-3 or settings.tol <= settings.solver.tol):
        return Reason(f"{_gap_text(run)} So a small residual leaves a large angle.", remedy)
    return Reason(f"At this gap, tol {settings.tol:g} is too loose for the angle asked.", remedy)


def _another_eigenvector(run: Evidence, settings: Settings) -> Reason | None:
    if not run.rival or run.share_of_top < 1e-12 or run.status != "converged":
        return None
    found = f"It found another eigenvector, PC{run.rival}"
    if settings.solver.kind == "direct" or run.message == ANSWERED:
        return Reason(f"{found}. The components must be in order, with the largest variance first.")
    return Reason(f"{found}: a small residual accepts any of them.")


def _squaring(run: Evidence, settings: Settings) -> Reason | None:
    direct = settings.solver.kind == "direct"
    if run.status == "converged" and run.share_of_top * (run.gap if direct else 1) < 1e-9:
        return Reason(
            f"Its eigenvalue is {run.share_of_top:.0e} of the largest, and rounding in S swamps "
            "what sets it apart. The SVD never squares the data.",
            {"solver": "svd"},
        )
    return None


def _runaway_length(run: Evidence, settings: Settings) -> Reason | None:
    """A step that is too long blows up within a few steps, or loses the direction as well."""
    is_steady = run.is_falling and run.steps >= 20
    if _length_left_its_range(run) and is_steady and not settings.objective:
        return Reason(f"Its error was falling. {LENGTH}")
    return None


def _length_left_its_range(run: Evidence) -> bool:
    return run.message == NOT_FINITE and not 1e-50 < run.growth < 1e50


def _going_the_wrong_way(run: Evidence, settings: Settings) -> Reason | None:
    if run.is_receding and not run.rate < 1 and not run.stable_below > 0:
        return Reason(
            f"It moves steadily away from PC{run.component}, as a step with the wrong sign does."
        )
    return None


def _finite_differences(run: Evidence, settings: Settings) -> Reason | None:
    if not settings.by_differences or run.status == "converged":
        return None
    due = math.tan(run.start_error) * min(run.rate, 1) ** run.steps
    is_stuck = run.status != "max_steps" and run.rate < 1 - 1e-9
    has_levelled = math.isnan(run.rate) and not run.late_fall < 0.9 and run.error < run.start_error
    roughness = _roughness(run, settings)
    is_within_reach = not run.error > 1e3 * roughness / run.gap
    is_overdue = due < run.error / 10
    is_coarse = roughness > 0.01
    if not (is_stuck or is_overdue or (has_levelled and is_within_reach) or is_coarse):
        return None
    remedy: dict[str, Any] = {"h": None} if settings.options.get("h") is not None else {}
    forward = [
        name for name in ("difference", "gradient") if settings.options.get(name) == "forward"
    ]
    remedy = remedy or dict.fromkeys(forward, "central")
    cause = "That is the finite-difference floor: the estimated gradient cannot point any closer."
    return Reason(cause, remedy if settings.objective else {})


def _roughness(run: Evidence, settings: Settings) -> float:
    """The share by which the estimated gradient is off, from bias or rounding. NaN if unknown."""
    if settings.objective is None:
        return math.nan
    method, h = settings.objective.gradient, settings.options["h"]
    nudge = BEST_H[method] if h is None else h / run.length
    return float(max(nudge if method == "forward" else nudge**2, EPS / nudge))


def _narrow_valley(run: Evidence, settings: Settings) -> Reason | None:
    """An option of the objective that makes it far steeper along w than any variance does."""
    objective = settings.objective
    if objective is None or objective.formula.curvatures is None or run.status == "converged":
        return None
    own = {name: settings.options[name] for name in objective.formula.options.parameters}
    given = [name for name in own if name in settings.in_data_units]
    if not given:
        return None
    across, along = objective.formula.curvatures(run.eigenvalue, 0.0, 1.0, **own)
    if along < NARROW * across:
        return None
    return Reason(
        f"The {given[0]} {own[given[0]]:g} is too large: it makes the objective curve at least "
        f"{along / across:.2g} times as sharply along w as across it, so every step must be short.",
        dict.fromkeys(given),
    )


def _as_asked(run: Evidence, settings: Settings) -> Reason | None:
    if run.agrees and settings.tol == 0:
        return Reason("With tol: 0 it was asked to use every step.")
    if run.agrees and run.status == "stalled":
        return Reason(f"That is close, though its residual, {run.residual:.0e}, stayed above tol.")
    return None


def _cut_short(run: Evidence, settings: Settings) -> Reason | None:
    if run.message == ENDED and run.is_falling:
        return Reason("Its error was still falling. The lab can stop a `while True` loop itself.")
    if _length_left_its_range(run):
        return Reason(LENGTH)
    if run.status == "stalled" and run.residual > 1e-6:
        return Reason(f"Its residual is still {run.residual:.0e}, so this is not an eigenvector.")
    return None


def _out_of_steps(run: Evidence, settings: Settings) -> Reason | None:
    is_on_its_way = run.is_falling or run.measured_rate < 1 or run.steps < run.predicted_steps
    if run.status != "max_steps":
        return None
    if not is_on_its_way and run.is_erratic and settings.samples_at_random:
        return Reason("It samples the rows, and its error goes up and down with that noise.")
    if not is_on_its_way:
        return Reason("Its error goes up and down, with no steady fall." if run.is_erratic else "")

    cause = "It is still improving."
    if run.gap < SMALL_GAP:
        cause = _gap_text(run)
    elif settings.solver.kind == "block" and run.share_of_top * run.gap < 0.01:
        share = f"{100 * run.share_of_top * run.gap:.2g}%"
        cause = f"The gap below this component is small: {share} of the first eigenvalue."
    if math.isfinite(run.predicted_steps):
        cause += f" Theory asks for about {rounded(run.predicted_steps):,.10g} steps."
    fewest = 2 * NOISY_STEPS if settings.solver.sublinear else 50
    more = max(1.5 * _steps_needed(run, settings), 2 * settings.max_steps, fewest)
    if more > STEP_LIMIT:
        return Reason(f"{cause} At this pace it would pass the limit on steps.", {"solver": "svd"})
    return Reason(cause, {"max_steps": int(rounded(more))})


def _steps_needed(run: Evidence, settings: Settings) -> float:
    """Theory's count, or else the one at which the run's late pace would bring it to agree."""
    if math.isfinite(run.predicted_steps):
        return run.predicted_steps
    if run.agrees or not 0 < run.late_fall < 1:
        return 5 * run.steps
    falls = math.log(settings.agree_within_rad / 10 / run.error) / math.log(run.late_fall)
    return run.steps * max(1 + falls / 2, 5)  # the late fall took half of the steps


def _gap_text(run: Evidence) -> str:
    return f"The gap to the next eigenvalue is small: {100 * run.gap:.2g}% of this one."


def rounded(value: float) -> float:
    return float(f"{value:.2g}")


_SUSPECTS: tuple[Callable[[Evidence, Settings], Reason | None], ...] = (
    _start_without_variance,
    _wrong_objective,
    _earlier_component,
    _start_on_another_eigenvector,
    _solvers_own,
    _loose_tolerance,
    _another_eigenvector,
    _squaring,
    _runaway_length,
    _going_the_wrong_way,
    mistuned_step,
    _finite_differences,
    _as_asked,
    _narrow_valley,
    _cut_short,
    _out_of_steps,
)
