"""The rate and order of convergence, as measured from a run's errors."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lab.core.arrays import Array

ASYMPTOTIC = 0.3  # tan θ below which theory's approximations begin to hold
ROUNDING_FLOOR = 1e-14
ABOVE_FLOOR = 100  # a floor this far down bends the curve by 1% at most


@dataclass(frozen=True)
class Measured:
    """NaN where a run has no asymptotic stretch."""

    rate: Array  # the factor on the error each step; only where the order is 1
    order: Array  # 1, 2 or 3
    anchor_step: Array  # the middle of the fitted stretch
    anchor_error: Array


def measured_rate(steps: Array, errors: Array) -> float:
    """One run's rate, from its angle errors at these steps; NaN if they show none."""
    columns = (np.asarray(values, dtype=float)[:, np.newaxis] for values in (steps, errors))
    return float(measure(*columns).rate[0])


@np.errstate(all="ignore")
def measure(steps: Array, errors: Array, rounding: Array | float = ROUNDING_FLOOR) -> Measured:
    """Fit each run's last straight stretch on a log scale.

    Steps and errors are (slots, runs), with each run's errors first and NaN after them.
    """
    # It is tan θ that shrinks by a constant factor in the power-like methods.
    logs = np.log(np.tan(np.maximum(errors, 1e-300)))
    slot = np.arange(len(logs))[:, np.newaxis]

    def at(values: Array, slots: Array) -> Any:
        return np.take_along_axis(values, np.clip(slots, 0, len(logs) - 1)[np.newaxis], 0)[0]

    def slope(early: Array, late: Array) -> Array:
        return np.asarray((at(logs, late) - at(logs, early)) / (at(steps, late) - at(steps, early)))

    # A run that was still falling at its end has met no floor but rounding.
    end = np.count_nonzero(~np.isnan(logs), axis=0) - 1
    final = slope(end - 1, end)
    falling = (final < 0.95 * slope(end - 4, end)) & (final < 0.3 * slope(end // 2, end))
    falling &= (final < 0) & (slope(end - 2, end - 1) < 0)
    level = np.maximum(at(logs, end), at(logs, end - 1)) + np.log(ABOVE_FLOOR)
    floor = np.fmax(np.where(falling | (end < 4), -np.inf, level), np.log(rounding))

    first = np.where(logs > np.log(ASYMPTOTIC), slot, -1).max(axis=0) + 1
    last = np.where(logs > floor, slot, -1).max(axis=0)

    # With order p, log e is multiplied by p each step, and so is its fall.
    pair = (last >= 1) & (at(steps, last) - at(steps, last - 1) == 1) & (at(logs, last - 1) < -0.5)
    growth = at(logs, last) / at(logs, last - 1)
    speed_up = np.where(last >= 2, slope(last - 1, last) / slope(last - 2, last - 1), growth)
    order = np.where(pair & (speed_up > 1.5), np.clip(np.round(growth), 1, 3), 1)

    # Faster components have died away by the later half of the stretch, so fit only that.
    halfway = (at(logs, first) + at(logs, last)) / 2
    middle = np.where((logs > halfway) & (slot <= last), slot, -1).max(axis=0)
    fitted = (slot >= np.clip(middle, first, last - 1)) & (slot <= last)
    count = fitted.sum(axis=0)
    mean_step, mean_log = (_total(values, fitted) / count for values in (steps, logs))
    x, y = steps - mean_step, logs - mean_log
    xx, xy, yy = (_total(values, fitted) for values in (x * x, x * y, y * y))
    straight = (xy < 0) & (xy * xy >= 0.9 * xx * yy)
    linear = (order == 1) & (last > first) & straight & (at(logs, first) - at(logs, last) > 0.1)
    return Measured(
        rate=np.where(linear, np.exp(xy / xx), np.nan),
        order=np.where(linear | (order > 1), order, np.nan),
        anchor_step=np.where(linear, mean_step, np.nan),
        anchor_error=np.where(linear, np.exp(mean_log), np.nan),
    )


def _total(values: Array, chosen: Array) -> Array:
    # A running sum adds in one order, whatever the number of runs and of empty slots.
    return np.asarray(np.where(chosen, values, 0).cumsum(axis=0)[-1])
