"""The measured rate of an optimiser whose error may swing as it shrinks.

A line through such errors depends on where the swings happen to be caught. But the error's part
along one eigenvector is a sum of two geometric terms, so a few evenly spaced values give both of
their ratios (Prony's method). This uses the iterates alone, and none of the run's options.
"""

import numpy as np

from lab.core.arrays import Array
from lab.engine.record import Record
from lab.engine.reference import Target
from lab.solvers.common.polynomials import largest_root

VALUES = 5
SPACINGS = 40  # to the whole run: the error falls by about a third from one value to the next
SETTLED = 1e-5  # rad: a batch keeps every step from about here on, and otherwise the last few
SMALL = 0.01  # rad: beyond this, the parts are not independent
CLEAR = 100  # times the noise


@np.errstate(all="ignore")
def two_term_rates(
    record: Record, target: Target, component: int, steps: Array, errors: Array, noise: Array
) -> Array:
    """`steps` and `errors` are (slots, runs), and `noise` is how much an error may be off."""
    runs = np.arange(len(noise))
    is_clear = errors > np.clip(1e5 * noise, 1e-7, SMALL / 10)
    slot = np.where(is_clear, np.arange(len(errors))[:, np.newaxis], 0).max(axis=0)
    last, error = steps[slot, runs].astype(int), errors[slot, runs]
    spacing = np.where((error < SETTLED) | (last < record.ends), np.maximum(last // SPACINGS, 1), 1)
    # Take them from the clear mark onwards, unless the run ends too soon for that.
    first = np.minimum(last, record.ends - (VALUES - 1) * spacing)
    iterates = _iterates_at(record, first + spacing * np.arange(VALUES)[:, np.newaxis])

    rates = np.full(len(runs), np.nan)
    for reference, chosen in target.by_reference(np.flatnonzero(error < SMALL)):
        splits = [reference.split(w[:, chosen], component) for w in iterates]
        parts = np.array([across / along for along, across in splits])
        # Differences keep the two ratios, and drop the bias of an estimated gradient.
        changes = np.diff(parts, axis=0)
        rates[chosen] = _slowest_ratio(changes, noise[chosen]) ** (1 / spacing[chosen])
    return np.where(rates < 1, rates, np.nan)


def _slowest_ratio(parts: Array, noise: Array) -> Array:
    """Fit e₊₊ + b·e₊ + c·e = 0 to each part, and take the largest root of any."""
    e0, e1, e2, e3 = parts
    size = np.abs(parts).max(axis=0)
    determinant = e1 * e1 - e0 * e2
    b, c = (e0 * e3 - e1 * e2) / determinant, (e2 * e2 - e1 * e3) / determinant
    # Once the faster term has died away, only one ratio is left to be seen.
    has_two_terms = np.abs(determinant) > CLEAR * noise * size
    ratios = np.where(has_two_terms, largest_root(b, c), np.abs(e3 / e0) ** (1 / 3))
    is_visible = size > np.maximum(CLEAR * noise, 1e-3 * size.max(axis=0, initial=0))
    return np.asarray(np.fmax.reduce(np.where(is_visible, ratios, np.nan), axis=0, initial=np.nan))


def _iterates_at(record: Record, steps: Array) -> Array:
    """Each run at its own steps, as (steps, d, runs). NaN where a step was not kept."""
    iterates = np.full((len(steps), *record.last.iterates.shape[1:]), np.nan)
    for stretch in record.stretches:
        wanted = steps[:, stretch.runs]
        rows = np.searchsorted(stretch.steps[:-1], wanted)
        slots, columns = np.nonzero(stretch.steps[rows] == wanted)
        iterates[slots, :, stretch.runs[columns]] = stretch.iterates[
            rows[slots, columns], :, columns
        ]
    return iterates
