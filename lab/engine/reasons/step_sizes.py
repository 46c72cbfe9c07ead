"""Whether a step size that the user chose is to blame, and which way it is wrong."""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from lab.core.reason import Evidence, Reason, Remedy
from lab.engine.settings import Settings
from lab.engine.status import ENDED

# A step across w adds to ‖w‖². Past this growth, a larger step makes all later ones turn less.
THROWN_OUT = 2**0.5


class Fault(NamedTuple):
    size: str  # "large" or "small"
    detail: str
    factor: float  # by which to change the option, unless it has a rule of its own to go back to


UNSETTLED = Fault("large", "w never settles", 0.1)


def mistuned_step(run: Evidence, settings: Settings) -> Reason | None:
    as_asked = run.agrees and settings.tol == 0
    if run.status == "converged" or run.message.startswith(ENDED) or as_asked:
        return None
    reasons = (_blame(run, settings, name) for name in _candidates(settings))
    return next(filter(None, reasons), None)


def _candidates(settings: Settings) -> list[str]:
    """The solver's positive real options, with those in the data's units first."""
    options = settings.solver.options
    real = [name for name in options.parameters if name not in options.whole_numbers]
    numbers = [name for name in real if type(settings.options[name]) in (int, float)]
    positive = [name for name in numbers if settings.options[name] > 0]
    return sorted(positive, key=lambda name: name not in options.in_data_units)


def _blame(run: Evidence, settings: Settings, name: str) -> Reason | None:
    value = settings.options[name]
    is_marked = name in settings.solver.options.in_data_units
    if is_marked:
        fault = _fault_of_a_step_size(run, settings, name)
    else:  # an option of unknown meaning is blamed only for a crawl, or for worse
        fault = _from_the_rate(run, settings, name) if run.rate >= 0.99 else None
    if fault is None:
        return None
    units = " for these units" if is_marked else ""
    changed = None if _has_default_rule(settings, name) else float(f"{value * fault.factor:.2g}")
    remedy: Remedy = {name: changed}
    return Reason(f"The {name} {value:g} is too {fault.size}{units}: {fault.detail}.", remedy)


def _has_default_rule(settings: Settings, name: str) -> bool:
    return settings.solver.options.parameters[name].default is None


def _fault_of_a_step_size(run: Evidence, settings: Settings, name: str) -> Fault | None:
    if _was_thrown_out(run, settings, name):
        thrown = f"it threw w out to {run.growth:.2g} times its length, where the gradient is faint"
        return Fault("large", thrown, 1 / run.growth**2)
    if settings.options[name] > run.stable_below:
        limit = f"theory says that it is stable only below {run.stable_below:.3g}"
        return Fault("large", limit, run.stable_below / settings.options[name] / 2)
    if math.isnan(run.rate):
        return _from_the_path(run, settings)
    is_unsettled = run.status == "diverged" and run.rate >= 1
    return _from_the_rate(run, settings, name) or (UNSETTLED if is_unsettled else None)


def _from_the_rate(run: Evidence, settings: Settings, name: str) -> Fault | None:
    """Ask theory what a smaller value would do, and then a larger one."""

    @cache  # for a user's solver, each rate takes trial steps
    def rate_at(factor: float) -> float:
        return run.rate_if({name: settings.options[name] * factor})

    has_rule = _has_default_rule(settings, name)
    if run.rate > 0.9 and rate_at(0.9) < run.rate - 1e-12:
        stable = next((each for each in (0.5, 0.1, 1e-2, 1e-3, 1e-6) if rate_at(each) < 1), None)
        overshoot = "each step overshoots nearly as far as it corrects, or further"
        return Fault("large", overshoot, stable or 1) if stable or has_rule else None
    better = run.rate_if({name: None}) if has_rule else rate_at(10)
    if run.rate <= 1 and 1 - run.rate < (1 - better) / 2:
        return Fault("small", _crawl(run), _factor_to_finish(run, settings, rate_at))
    return None


def _was_thrown_out(run: Evidence, settings: Settings, name: str) -> bool:
    """Where only the direction matters, nothing but a long step can lengthen w."""
    objective = settings.objective
    if objective is None or not objective.is_built_in or objective.formula.squared_length:
        return False
    if math.isnan(run.rate):
        return run.growth > 10
    return run.growth > THROWN_OUT and run.rate > run.rate_if({name: None})


def _from_the_path(run: Evidence, settings: Settings) -> Fault | None:
    """With no theory, go by what the error did."""
    if run.status == "diverged":
        return UNSETTLED
    has_barely_moved = abs(math.log(math.tan(run.error) / math.tan(run.start_error) + 1e-300)) < 1
    if run.is_erratic and run.residual > 1e-7 and not run.is_quiet:
        noise = "the noise of its samples keeps w jittering" if settings.samples_at_random else None
        return Fault("large", noise or "the error goes up and down", 0.1)
    # One that moved and then came to rest would rest somewhere with any step.
    never_moved = abs(run.error - run.start_error) < 1e-9
    is_creeping = never_moved if run.status == "stalled" else run.steps >= 50
    if has_barely_moved and run.is_quiet and is_creeping:
        return Fault("small", "w has hardly moved", 10)
    return None


def _factor_to_finish(
    run: Evidence, settings: Settings, rate_at: Callable[[float], float]
) -> float:
    """The least power of ten at which theory has the run finish in time, or else the best one."""
    factor = 10.0
    while rate_at(10 * factor) < rate_at(factor) and factor < 1e30:
        left = rate_at(factor) ** settings.max_steps
        if left < settings.tol * min(run.gap, 1) / 100:
            break
        factor *= 10
    return factor


def _crawl(run: Evidence) -> str:
    if run.rate >= 1:
        return "each step is lost in rounding"
    crawl = f"each step removes only {100 * (1 - run.rate):.2g}% of the error"
    if math.isfinite(run.predicted_steps):
        crawl += f", and theory asks for about {float(f'{run.predicted_steps:.2g}'):,.10g} steps"
    return crawl
