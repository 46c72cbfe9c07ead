"""The rate and order of convergence, as measured from a run's errors."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lab.core.arrays import Array

ASYMPTOTIC = 0.3  # tan θ below which theory's approximations begin to hold
ROUNDING_FLOOR = 1e-14
DIFFERENCE_FLOOR = 1e-8  # a hundred times the bias of the best finite differences
ABOVE_FLOOR = 100  # a floor this far down bends the curve by 1% at most


@dataclass(frozen=True)
class Measured:
    """NaN where a run has no asymptotic stretch."""

    rate: Array  # the factor on the error each step; only where the order is 1
    order: Array  # 1, 2 or 3
    span: Array  # (2, runs): two steps well inside the stretch
    floor: Array  # errors below this were not trusted
    anchor_step: Array  # the middle of the fitted stretch
    anchor_error: Array


def measured_rate(steps: Array, errors: Array) -> float:
    """One run's rate, from its angle errors at these steps; NaN if they show none."""
    columns = (np.asarray(values, dtype=float)[:, np.newaxis] for values in (steps, errors))
    return float(fit_rates(*columns).rate[0])


@np.errstate(all="ignore")
def fit_rates(steps: Array, errors: Array, rounding: Array | float = ROUNDING_FLOOR) -> Measured:
    """Fit each run's last straight stretch on a log scale.

    Steps and errors are (slots, runs), with each run's errors first and NaN after them.
    """
    # It is tan θ that shrinks by a constant factor in the power-like methods.
    logs = np.log(np.tan(np.maximum(errors, 1e-300)))
    slot, runs = np.arange(len(logs))[:, np.newaxis], np.arange(logs.shape[1])

    def last_slot(chosen: Array) -> Any:
        """−1 where none is chosen."""
        return (chosen * (slot + 1).astype(np.int32)).max(axis=0) - 1

    def at(values: Array, slots: Array) -> Any:
        return values.take(np.clip(slots, 0, len(logs) - 1) * len(runs) + runs)

    def slope(early: Array, late: Array) -> Array:
        return np.asarray((at(logs, late) - at(logs, early)) / (at(steps, late) - at(steps, early)))

    # A run that was still falling at its end has met no floor but rounding.
    end = np.count_nonzero(~np.isnan(logs), axis=0) - 1
    final = slope(end - 1, end)
    falling = (final < 0.95 * slope(end - 4, end)) & (final < 0.3 * slope(end // 2, end))
    falling &= (final < 0) & (slope(end - 2, end - 1) < 0)
    level = np.maximum(at(logs, end), at(logs, end - 1)) + np.log(ABOVE_FLOOR)
    floor = np.fmax(np.where(falling | (end < 4), -np.inf, level), np.log(rounding))

    first = last_slot(logs > np.log(ASYMPTOTIC)) + 1
    last = last_slot(logs > floor)

    # With order p, log e is multiplied by p each step, and so is its fall.
    pair = (last >= 1) & (at(steps, last) - at(steps, last - 1) == 1) & (at(logs, last - 1) < -0.5)
    growth = at(logs, last) / at(logs, last - 1)
    speed_up = np.where(last >= 2, slope(last - 1, last) / slope(last - 2, last - 1), growth)
    order = np.where(pair & (speed_up > 1.5), np.clip(np.round(growth), 1, 3), 1)

    def slot_at(share: float) -> Array:
        """The slot that is this share of the way down the stretch."""
        height = at(logs, first) + share * (at(logs, last) - at(logs, first))
        above = last_slot((logs > height) & (slot <= last))
        return np.asarray(np.clip(above, first, last - 1))

    def line_from(share: float) -> Array:
        begin = slot_at(share)
        slots = begin + slot[: max((last - begin).max() + 1, 1)]
        return _fit_lines(at(steps, slots), at(logs, slots), slots <= last)

    # Faster components die away, so the later the fit the better; but a curve that wobbles, or
    # is about to meet a floor, needs a long stretch to average over.
    half, tail = line_from(0.5), line_from(0.85)
    fall, straightness, anchor_step, anchor_log = np.where(falling & (half[1] > 0.999), tail, half)
    linear = (order == 1) & (last > first) & (fall < 0) & (straightness >= 0.9)
    linear &= at(logs, first) - at(logs, last) > 0.1
    early, late = slot_at(0.3), slot_at(0.7)
    return Measured(
        rate=np.where(linear, np.exp(fall), np.nan),
        order=np.where(linear | (order > 1), order, np.nan),
        span=at(steps, np.stack([early, np.maximum(late, early + 1)])),
        floor=np.exp(floor),
        anchor_step=np.where(linear, anchor_step, np.nan),
        anchor_error=np.where(linear, np.exp(anchor_log), np.nan),
    )


@np.errstate(all="ignore")
def slowest_part(early: Array, late: Array, steps: Array, floor: Array) -> Array:
    """The rate of the error's slowest part, given its parts (as rows) so many steps apart.

    With many variables the error is a sum of geometric terms, one along each other eigenvector.
    The slowest sets the rate in the end, though a run may stop before it dominates the sum.
    """
    falls = np.where(np.abs(late) > floor, np.abs(late / early), np.nan)
    return np.asarray(np.fmax.reduce(falls, axis=0, initial=np.nan) ** (1 / steps))


def closed_up(exists: Array, *tables: Array) -> Array:
    """The tables with each column's existing values at its top, and NaN after them."""
    slots, runs = exists.shape
    packed = np.full((len(tables), runs, slots), np.nan)
    is_filled = np.arange(slots) < exists.sum(axis=0)[:, np.newaxis]
    for table, values in zip(packed, tables, strict=True):
        table[is_filled] = values.T[exists.T]
    return np.ascontiguousarray(packed.mT)


@np.errstate(all="ignore")
def steps_of_parts(parts: Array, factors: Array, angle: Array | float, most: Array) -> Array:
    """The first step, up to `most`, at which an error of these parts is within the angle.

    Each row is a part, which shrinks by its own factor at every step. Each column is a run.
    """
    too_few, enough = np.full(most.shape, -1.0), most
    while (open_ := (enough < 1e15) & (enough - too_few > 1)).any():
        middle = np.floor((too_few + enough) / 2)
        is_within = np.linalg.norm(parts * factors**middle, axis=0) <= angle
        enough = np.where(open_ & is_within, middle, enough)
        too_few = np.where(open_ & ~is_within, middle, too_few)
    return enough


def _fit_lines(x: Array, y: Array, chosen: Array) -> Array:
    """Through each column's chosen points: the least-squares slope, its R², and the centre."""
    mean_x, mean_y = (np.where(chosen, v, 0).sum(axis=0) / chosen.sum(axis=0) for v in (x, y))
    x, y = np.where(chosen, x - mean_x, 0), np.where(chosen, y - mean_y, 0)
    xx, xy, yy = (np.einsum("mr,mr->r", *pair) for pair in ((x, x), (x, y), (y, y)))
    return np.stack([xy / xx, xy * xy / (xx * yy), mean_x, mean_y])
