"""Why a run ended as it did: one sentence on the cause, and one on what to try."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from lab.engine.settings import Settings


@dataclass(slots=True)
class Evidence:
    """What is known about one component of one run. Rates are NaN where there is no theory."""

    settings: Settings
    component: int
    knob: str | None  # the option that was given in the data's units, if any
    knob_value: float
    status: str
    agrees: bool
    message: str
    steps: int
    error: float
    start_error: float
    lowest_error: float
    inherited_error: float  # the largest error among the earlier components
    residual: float
    start_residual: float
    start_variance: float  # as a share of the eigenvalue
    growth: float  # of ‖w‖, from start to end
    rival: int  # the component that was found instead, or 0
    eigenvalue: float
    share_of_top: float
    gap: float  # to the next eigenvalue, as a share of this one
    rate: float
    default_rate: float  # had the knob been left out
    gentler_rate: float  # had the knob been a little smaller
    measured_rate: float
    predicted_steps: float


def angle_text(radians: float) -> str:
    return f"{math.degrees(radians):.2f}°" if radians >= 0.01 else f"{radians:.1e} rad"


def explain_success(settings: Settings, unique: bool, stepped: bool) -> str:
    if settings.solver.kind == "direct":
        how = "Solved directly."
    elif stepped:
        how = f"The residual fell below {settings.tol:g}."
    else:
        how = "No step was needed."
    tie = " Eigenvalues tie here, so the direction is not unique: any in their eigenspace is right."
    return how if unique else how + tie


def explain(run: Evidence) -> str:
    if run.status in ("error", "skipped") and not _start_without_variance(run):
        return run.message
    cause = next(filter(None, (suspect(run) for suspect in _SUSPECTS)))
    return f"{_what_happened(run)} {cause}"


def _what_happened(run: Evidence) -> str:
    off = f"{angle_text(run.error)} from the SVD"
    if run.message == "not finite":
        fate = "shrank to nothing" if run.growth < 1e-50 else "stopped being finite"
        return f"The iterate {fate} at step {run.steps + 1:,}."
    if run.message == "ended":
        return f"The solver ended by itself after {run.steps:,} steps, {off}."
    if run.status == "diverged":
        return f"After {run.steps:,} steps it keeps jumping, {off}."
    if run.status == "stalled":
        return f"It stopped moving {off}."
    if run.status == "max_steps":
        return f"After all {run.steps:,} steps it is {off}."
    return f"It ended {off}."


def _start_without_variance(run: Evidence) -> str | None:
    if run.settings.solver.kind != "direct" and run.start_variance < 1e-14 and not run.agrees:
        return (
            "The start has no variance: it is at right angles to all the data, so Sw is zero and "
            "1/variance is infinite. Choose another start, or leave it out."
        )
    return None


def _earlier_component(run: Evidence) -> str | None:
    deflated = run.settings.solver.kind == "iterative" and run.status == "converged"
    if deflated and run.inherited_error >= min(run.error / 2, 1):
        return (
            f"It inherits the error of an earlier component ({angle_text(run.inherited_error)}), "
            "to which it must stay at right angles. Mend that one first."
        )
    return None


def _another_eigenvector(run: Evidence) -> str | None:
    if not run.rival or run.share_of_top < 1e-12:
        return None
    if run.start_residual < 1e-6:
        return (
            f"The start is another eigenvector, PC{run.rival}, where the gradient is zero too. "
            "Choose another start, or leave it out."
        )
    if run.residual > 1e-3:
        return None  # it is only passing by
    if run.start_error > math.pi / 2 - 1e-8:
        return (
            f"It found another eigenvector, PC{run.rival}, because the start is at right angles "
            f"to PC{run.component}. Choose another start, or leave it out."
        )
    if run.settings.options.get("warm_start") is False:
        return (
            f"It found another eigenvector, PC{run.rival}: without its warm start it goes to "
            "whichever eigenvalue is near. Leave warm_start out."
        )
    return (
        f"It found another eigenvector, PC{run.rival}: a small residual accepts any of them. "
        "Check that the update climbs, or start nearer the answer."
    )


def _squaring(run: Evidence) -> str | None:
    direct = run.settings.solver.kind == "direct"
    if run.status == "converged" and run.share_of_top * (run.gap if direct else 1) < 1e-9:
        return (
            f"Its eigenvalue is {run.share_of_top:.0e} of the largest, and rounding in S swamps "
            "what sets it apart. Use svd, which never squares the data, or standardise."
        )
    return None


def _step_too_large(run: Evidence) -> str | None:
    if run.knob is None or run.status == "converged":
        return None
    verdict = f"The {run.knob} {run.knob_value:g} is too large for these units"
    advice = "Lower it, or leave it out."
    if run.growth > 10 and not run.agrees and run.rate > 0.99:
        return (
            f"{verdict}: it threw w out to {run.growth:.2g} times its length, where the gradient "
            f"is too faint to bring it back. {advice}"
        )
    if run.rate > 1 + 1e-12 and run.knob == "step_size":
        limit = 2 * run.knob_value / (1 + run.rate)
        return f"{verdict}: theory says that it is stable only below {limit:.3g}. {advice}"
    if run.gentler_rate < run.rate or (run.knob == "beta" and run.rate > 1 - 1e-12):
        return f"{verdict}: each step overshoots, and the error hardly shrinks. {advice}"
    # With no theory, and no knowing what a user's option means, go by what the run did.
    bold = run.knob_value * run.eigenvalue > 1 and not run.settings.solver.plain
    erratic = run.status == "diverged" or (bold and math.isnan(run.measured_rate))
    if math.isnan(run.rate) and erratic and run.knob == "step_size" and run.message != "ended":
        return f"{verdict}. {advice}"
    return None


def _finite_differences(run: Evidence) -> str | None:
    if not run.settings.solver.finite_differences or run.status == "converged":
        return None
    due = math.tan(run.start_error) * min(run.rate, 1) ** run.steps
    stuck = run.status != "max_steps" and run.rate < 1 - 1e-9
    if stuck or due < run.error / 10:
        forward = run.settings.options.get("difference") == "forward"
        remedy = "central differences" if forward else "autograd_gd"
        return (
            "That is the finite-difference floor: the estimated gradient cannot point any closer. "
            f"Leave h out, or use {remedy}."
        )
    return None


def _step_too_small(run: Evidence) -> str | None:
    if (
        run.knob != "step_size"
        or run.status == "converged"
        or run.message == "ended"
        or (run.agrees and run.settings.tol == 0)
    ):
        return None
    verdict = f"The step_size {run.knob_value:g} is too small for these units"
    if 1 - run.rate < (1 - run.default_rate) / 2:
        effect = f"removes only {100 * (1 - run.rate):.2g}% of the error{_steps_needed(run)}"
        effect = effect if run.rate < 1 else "is lost in rounding"
        return f"{verdict}: each step {effect}. Raise it, or leave it out."
    if math.isnan(run.rate) and run.knob_value * run.eigenvalue < 1e-2:
        return f"{verdict}. Raise it, or leave it out."
    return None


def _as_asked(run: Evidence) -> str | None:
    if run.agrees and run.settings.tol == 0:
        return "With tol: 0 it was asked to use every step."
    if run.agrees and run.status == "stalled":
        return f"That is close, though its residual, {run.residual:.0e}, stayed above tol."
    return None


def _not_converging(run: Evidence) -> str | None:
    if run.message == "ended":
        return "Let its loop run on, with `while True`: the lab knows when to stop it."
    if run.message == "not finite":
        return "Look for a division by zero, a missing normalisation or a step that is too large."
    if run.status == "diverged":
        return "The step is probably too large for these units. Try a smaller one."
    if run.status == "stalled":
        return (
            f"Its residual is still {run.residual:.0e}, so this is not an eigenvector. The step "
            "may be too small for these units, or the update may settle on the wrong point."
        )
    return None


def _sampling_noise(run: Evidence) -> str | None:
    if run.settings.solver.sublinear and run.status == "max_steps" and run.gap > 0.02:
        return "Noise from the mini-batches holds it back. Use fewer batches or more steps."
    return None


def _small_gap(run: Evidence) -> str | None:
    loose = run.status == "converged" and run.settings.tol > run.settings.solver.tol
    if run.gap >= 0.02 or (loose and run.gap > 1e-3):
        return None
    gap = f"The gap to the next eigenvalue is small ({100 * run.gap:.2g}% of this one)"
    if run.status == "converged":
        return f"{gap}, so a small residual leaves a large angle. Lower tol, or use svd."
    return f"{gap}{_steps_needed(run)}. Raise max_steps, or use lanczos or svd."


def _otherwise(run: Evidence) -> str:
    if run.settings.solver.kind == "direct":
        return "A direct solver should match to rounding: check the method, or the tolerance asked."
    if run.status == "converged":
        return f"At this gap, tol {run.settings.tol:g} is too loose for the angle asked. Lower it."
    if run.settings.solver.kind == "block" and run.share_of_top * run.gap < 0.01:
        return (
            f"The gap below this component is small ({100 * run.share_of_top * run.gap:.2g}% of "
            "the first eigenvalue). Raise max_steps, or use a solver that deflates."
        )
    if (
        run.measured_rate < 1
        or run.rate < 1
        or run.error == run.lowest_error < 0.99 * run.start_error
    ):
        return f"It is still improving{_steps_needed(run)}. Raise max_steps."
    return (
        "The error shows no steady fall. Check that the update climbs and that its step is not "
        "too small for these units, or raise max_steps."
    )


def _steps_needed(run: Evidence) -> str:
    if not math.isfinite(run.predicted_steps):
        return ""
    return f", and theory asks for about {float(f'{run.predicted_steps:.2g}'):,.10g} steps"


# In order: the first that fits is the cause.
_SUSPECTS: tuple[Callable[[Evidence], str | None], ...] = (
    _start_without_variance,
    _earlier_component,
    _another_eigenvector,
    _squaring,
    _step_too_large,
    _finite_differences,
    _step_too_small,
    _as_asked,
    _not_converging,
    _sampling_noise,
    _small_gap,
    _otherwise,
)
